"""The client side of delegation: remotes, SSH, and installing the worker. Works on Windows too."""
