"""Controls for agents at work: the task ledger, skills, operating rules, delegation, fleets."""
