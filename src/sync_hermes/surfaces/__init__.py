"""The ways in: command line, console, REST, MCP and A2A. Each turns requests into operations."""
