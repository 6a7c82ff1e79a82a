"""Every call goes through this package, which authenticates, authorizes, runs and audits it."""
