"""The one way in: authenticate, limit, authorize, run, audit."""
