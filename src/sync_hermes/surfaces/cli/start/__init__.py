"""The commands that `--help` lists under "Start here"."""
