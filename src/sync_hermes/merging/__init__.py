"""One person under two handles becomes one."""
