"""The remote side. Standard library only: it runs from a folder, with nothing installed."""
