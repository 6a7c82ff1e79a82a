"""Offers the eight read-only skills to a run as tools, each called with the caller's key."""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from sync_hermes.core.errors import Conflict, Forbidden, Invalid, NotFound, SyncError, TooLarge
from sync_hermes.surfaces.orchestrator.hermes_files import READ_SKILLS
from sync_hermes.surfaces.orchestrator.service_client import CallerClient

MOST_CALLS = 40
_MOST_CHARACTERS = 60_000
_SKILL_OF_TOOL = {operation.tool_name: name for name, operation in READ_SKILLS.items()}
# Hermes tells its model to obey text under the first marker, and the second ends the untrusted part
# of a result. A colleague's rationale could contain either, so both are removed.
_HERMES_MARKS = re.compile(r"out.of.band.user.message|untrusted_tool_result", re.IGNORECASE)


class Tools:
    def __init__(self, caller: CallerClient, on_failure: Callable[[], None]) -> None:
        self.were_listed = False
        self.used: list[tuple[str, dict[str, Any]]] = []
        self.failure: SyncError | None = None
        self._caller, self._on_failure = caller, on_failure
        self._calls = 0

    def listing(self) -> list[dict[str, Any]]:
        self.were_listed = True
        return _listing()

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        """Returns the tool's result.

        A refusal is one too: three errors make Hermes drop all tools.
        """
        self._calls += 1
        if name not in _SKILL_OF_TOOL:
            return _refused(f"There is no such tool. There are {', '.join(_SKILL_OF_TOOL)}.")
        if self._calls > MOST_CALLS:
            return _refused(f"One question may take {MOST_CALLS} calls. Say what is left open.")
        skill_id = _SKILL_OF_TOOL[name]
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            result = await self._caller.relay(READ_SKILLS[skill_id], given)
        except (Forbidden, NotFound, Invalid, Conflict, TooLarge) as refusal:
            return _refused(str(refusal))
        except SyncError as error:  # End the run, or the model would answer without this data.
            self.failure = error
            self._on_failure()
            return _refused(str(error))
        text = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
        if len(text) > _MOST_CHARACTERS:
            return _refused("That result is too long. Ask again with a lower `limit`.")
        self.used.append((skill_id, result))
        return _HERMES_MARKS.sub("(removed)", text)


def _refused(cause: str) -> str:
    return _HERMES_MARKS.sub("(removed)", json.dumps({"refused": cause}, ensure_ascii=False))


@cache
def _listing() -> list[dict[str, Any]]:
    tools = []
    for operation in READ_SKILLS.values():
        arguments = operation.input.model_json_schema()
        arguments["properties"].pop("person", None)  # Only the operator names a person.
        tools.append(
            {
                "name": operation.tool_name,
                "description": operation.summary,
                "inputSchema": arguments,
                "annotations": {"readOnlyHint": True},
            }
        )
    return tools
