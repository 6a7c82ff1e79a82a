"""The log of every call. It holds identifiers, never personal text."""
