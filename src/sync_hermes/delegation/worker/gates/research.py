from typing import Any

from sync_hermes.delegation.worker.gates.base import Keeper
from sync_hermes.delegation.worker.gates.effects import NOTHING, Effect


class Research(Keeper):
    """Hermes itself refuses to fetch a private address."""

    tools = ("web_search", "web_extract")

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        return NOTHING
