"""How the two sides talk: one JSON envelope on standard input, and one line in reply."""

PROTOCOL = 1
REPLY = "sync-hermes-reply "  # Starts that line, since a login shell may print others.
