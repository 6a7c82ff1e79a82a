"""Getting the profile to an agent: the skill, the plugin, an installer for each host."""
