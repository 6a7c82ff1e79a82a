"""The real Hermes, in a copy of a home, with a stand-in for its model."""
