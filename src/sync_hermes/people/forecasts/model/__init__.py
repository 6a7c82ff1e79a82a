"""The forecaster's mathematics, with no database access.

A `VoteIndex` holds votes. For one person and one ballot, `features` computes a few numbers for each
option, and `logit` turns them into probabilities. Only the weights are ever fitted, so a forecast
is current as soon as a vote is added, and a replay can stop after any vote.
"""
