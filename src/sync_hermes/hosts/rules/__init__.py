"""Puts the operating rules into force in a Hermes home, and checks that they still are."""
