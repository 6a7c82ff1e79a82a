"""The versions of a person's skills, their locks, and proposals to change them."""
