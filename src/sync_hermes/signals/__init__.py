"""What a text, and a history of choices, says about a person."""
