"""The `rules` commands: what `rules.yaml` may say, and putting it in force in a Hermes home."""
