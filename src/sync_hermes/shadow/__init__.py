"""Shadow evaluation: each choice is predicted from what was known before it, then scored."""
