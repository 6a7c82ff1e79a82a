"""Installing into a Hermes home."""
