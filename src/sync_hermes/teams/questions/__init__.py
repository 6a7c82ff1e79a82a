"""Questions for a team: members answer in private, then the answers are revealed and discussed."""
