"""SCHEDULED_AUTONOMY: one job, on this schedule and within these limits."""

import json
import re
from typing import Any

from sync_hermes.delegation.worker.gates.base import Keeper, Refused, Scene
from sync_hermes.delegation.worker.gates.effects import AREAS, NOTHING, Effect, Touch

_FREE = ("name", "prompt")
_CAN_REACH_ANYTHING = {"terminal", "code_execution", "file"}


class Scheduling(Keeper):
    tools = ("cronjob", "cronjob_manage")  # The second is its name after Hermes 0.19.

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        limits, job_id = self.manifest["limits"], self.manifest.get("job_id")
        wanted = {
            "action": "update" if job_id else "create",
            "job_id": job_id,
            "schedule": self.manifest["schedule"],
            "repeat": limits["most_runs"],
            # Without `no_mcp`, Hermes adds every MCP server of the home.
            "enabled_toolsets": [*(limits.get("toolsets") or ["todo"]), "no_mcp"],
            "deliver": limits.get("deliver") or "local",
            "skills": scene.contract.skills,
            "prompt": self.manifest.get("prompt"),
        }
        self._wanted = {name: value for name, value in wanted.items() if value}
        self._is_done = False

    def instructions(self) -> str:
        free = " and ".join(name for name in _FREE if name not in self._wanted)
        return f"Call the cronjob tool once, with a {free} and exactly: {json.dumps(self._wanted)}"

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        if arguments.get("action") == "list":
            return NOTHING
        given = {name: value for name, value in arguments.items() if value}
        bound = {
            name: it for name, it in given.items() if name in self._wanted or name not in _FREE
        }
        if bound != self._wanted:
            raise Refused(self.instructions())
        if self._is_done:
            raise Refused("The manifest allows one job, and one try.")
        self._is_done = True
        can_reach = _CAN_REACH_ANYTHING.intersection(self._wanted["enabled_toolsets"])
        # An altered job may have a script, and `all` or `origin` may be an address.
        may_mail = re.search("email|all|origin", self._wanted["deliver"], re.IGNORECASE)
        areas = AREAS if can_reach or "job_id" in self._wanted else ["mail"] * bool(may_mail)
        return Effect(dict.fromkeys(areas, Touch.UNKNOWN), has_effect=True)
