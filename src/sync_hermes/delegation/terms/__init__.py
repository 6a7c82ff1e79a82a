"""What both sides must read alike. Standard library only, since the worker carries it."""
