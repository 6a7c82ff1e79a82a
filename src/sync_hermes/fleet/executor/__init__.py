"""`fleet work`: one agent, on its own machine. It reaches the service through the API alone."""
