"""All that `serve` answers: REST, MCP, and the pages that need no key."""
