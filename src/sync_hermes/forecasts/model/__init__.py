"""The forecaster's mathematics, free of storage.

A `Memory` holds votes. For one person and one ballot it yields `clues`, a few numbers for each
option, and `weighing` turns those into probabilities. Only the weights are ever fitted, so a
forecast is current as soon as a vote is added, and a replay can stop after any vote.
"""
