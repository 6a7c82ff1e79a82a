"""Code for the user's machine: installers, doctor, the delegation client and the fleet executor."""
