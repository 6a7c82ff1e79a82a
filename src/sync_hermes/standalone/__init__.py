"""Code that is copied into a Hermes home or onto a remote machine, and runs there.

Nothing is installed in those places, so this code imports only the standard library.
"""
