"""The web console. Its pages call the same operations, through the same dispatcher, as the API."""
