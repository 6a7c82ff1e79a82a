"""What a team decided: from its meetings to a log, and on to how it turned out."""
