"""How a team decides: its five views, and the preferences that one of them draws on."""
