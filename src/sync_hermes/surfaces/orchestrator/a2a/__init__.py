"""A2A 1.0 on the official SDK's types and routes, with a request handler of our own."""
