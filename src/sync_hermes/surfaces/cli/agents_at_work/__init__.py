"""The commands that `--help` lists under "Agents at work"."""
