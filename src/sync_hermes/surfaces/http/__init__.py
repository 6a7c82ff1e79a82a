"""The service's HTTP server: REST, MCP, webhooks and the public documents."""
