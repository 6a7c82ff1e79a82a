"""Editions: the published copy of a team's votes, from which members' figures are computed.

Votes are published in groups, so that nobody can work out a colleague's vote from a change in the
figures.
"""
