"""Made-up dilemmas, which give a first profile to someone with no recorded choices."""
