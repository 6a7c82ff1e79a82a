"""The commands that `--help` lists under "Running the service"."""
