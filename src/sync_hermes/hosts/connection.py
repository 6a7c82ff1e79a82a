"""The service's URL and key, which every installer validates before it writes anything."""

import re
from typing import NamedTuple

from sync_hermes.api.operation import MCP_PATH
from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.urls import service_url

SERVER_NAME = "sync"


class Connection(NamedTuple):
    url: str
    key: str

    @classmethod
    def checked(cls, url: str, key: str) -> "Connection":
        key = key.strip()
        if not re.fullmatch(r"[\w.~+/=-]{1,200}", key, re.ASCII):
            raise Invalid("That is no key. Make one with `sync-hermes key create PERSON`.")
        if key.startswith("sync_human_"):
            raise Invalid(
                "That is a human key, with which the agent could record choices in your name. "
                "Give it an agent key: `sync-hermes key create PERSON`."
            )
        return cls(service_url(url), key)

    @property
    def mcp_url(self) -> str:
        return self.url + MCP_PATH


def service_of(server: object) -> str | None:
    """Returns the service URL from an MCP server entry, or None if the entry is not ours."""
    url = str(server.get("url", "")).rstrip("/") if isinstance(server, dict) else ""
    return url.removesuffix(MCP_PATH) if url.endswith(MCP_PATH) else None


def check_name_is_free(server: object, file: object) -> None:
    if server is not None and service_of(server) is None:
        raise Conflict(
            f"{file} has another MCP server named '{SERVER_NAME}'. Rename it, and run this again."
        )
