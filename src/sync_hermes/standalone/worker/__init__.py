"""The worker that runs delegated contracts on a remote machine, with nothing installed."""
