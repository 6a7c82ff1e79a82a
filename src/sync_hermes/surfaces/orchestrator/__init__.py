"""The team's agent, which other agents ask over A2A. A client of the service, with no storage."""
