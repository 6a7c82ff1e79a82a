"""The commands that `--help` lists under "My own agent"."""
