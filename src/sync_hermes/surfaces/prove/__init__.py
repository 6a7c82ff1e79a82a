"""Tests a running service's security controls.

Each probe pairs a forbidden call with an allowed one.
"""
