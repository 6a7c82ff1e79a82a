"""A measured profile of how a person decides, delivered to their agent.

The stable interfaces are the command line, the HTTP routes and the MCP tools. Of the Python
package, only `__version__` and the names in `sync_hermes.client.__all__` are public.
"""

__version__ = "0.1.0"

__all__ = ["__version__"]
