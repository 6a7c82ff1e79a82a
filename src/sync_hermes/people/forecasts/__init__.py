"""Forecasts which option a person would choose, from the recorded choices."""
