"""The service's side of a fleet of unattended agents. Theirs is `hosts.fleet_executor`."""
