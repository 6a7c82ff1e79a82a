"""The operating rules that `rules.yaml` may set, and the reader of that file."""
