"""One person's choices, and what is learned from them: precedents, principles, the profile."""
