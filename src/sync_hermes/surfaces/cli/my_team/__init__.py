"""The commands that `--help` lists under "My team"."""
