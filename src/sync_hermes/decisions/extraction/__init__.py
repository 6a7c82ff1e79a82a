"""Finding decisions in a transcript: three routes, and one verifier. Nothing here is stored."""
