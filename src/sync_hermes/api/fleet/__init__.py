"""Operations of a fleet: its roster, work, messages, secrets, rollouts, cost and retention."""
