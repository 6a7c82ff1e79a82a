"""A probe returns its evidence, or raises one of the endings in `verdicts`."""
