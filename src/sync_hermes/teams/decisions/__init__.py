"""The decision log: captures decisions from meetings, and records their outcomes."""
