"""What a skill is, and how its folder is read and written."""
