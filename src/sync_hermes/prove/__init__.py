"""Live probes of the controls. Each tries what is forbidden, beside a twin that is lawful."""
