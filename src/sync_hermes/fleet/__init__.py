"""A team's unattended workers. The service's side is here, and theirs in `executor`."""
