"""The probes. Each returns its evidence as text, or raises an exception from `verdicts`."""
