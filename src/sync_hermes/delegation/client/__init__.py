"""The asking side: remotes, SSH, and installing the worker. It uses nothing that Windows lacks."""
