"""Skill locks and versions in a folder of skills. The plugin and `skill sync` both run this."""
