"""Questions that are put to a team: answered alone, revealed, discussed and closed."""
