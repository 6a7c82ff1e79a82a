"""`fleet work`: runs one fleet agent on its own machine, using only the service's API."""
