"""REST, MCP and the command line. They translate, and decide nothing."""
