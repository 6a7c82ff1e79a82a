"""Which option a person would take, from what is recorded."""
