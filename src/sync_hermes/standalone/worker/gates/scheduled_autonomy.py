"""The gate for SCHEDULED_AUTONOMY: one job, with the approved schedule and limits."""

import json
import re
from typing import Any

from sync_hermes.standalone.contracts.modes import TOOLSETS_THAT_REACH_ALL
from sync_hermes.standalone.worker.gates.base import ModeGate, Refused, RunContext
from sync_hermes.standalone.worker.gates.effects import AREAS, NOTHING, Effect, Touch


class ScheduledAutonomyGate(ModeGate):
    tools = ("cronjob", "cronjob_manage")  # The second is its name after Hermes 0.19.

    def __init__(self, context: RunContext) -> None:
        super().__init__(context)
        limits, job_id = self.manifest["limits"], self.manifest.get("job_id")
        wanted = {
            "action": "update" if job_id else "create",
            "job_id": job_id,
            "schedule": self.manifest["schedule"],
            "repeat": limits["most_runs"],
            # Without `no_mcp`, Hermes adds every MCP server of the home.
            "enabled_toolsets": [*(limits.get("toolsets") or ["todo"]), "no_mcp"],
            "deliver": limits.get("deliver") or "local",
            "skills": context.contract.skills,
            "prompt": self.manifest.get("prompt"),
        }
        self._wanted = {name: value for name, value in wanted.items() if value}
        # An updated job keeps its prompt, unless the manifest has a new one.
        self._free = ("name",) if job_id or "prompt" in self._wanted else ("name", "prompt")
        self._is_done = False

    def instructions(self) -> str:
        free = " and ".join(self._free)
        return f"Call the cronjob tool once, with a {free} and exactly: {json.dumps(self._wanted)}"

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        if arguments.get("action") == "list":
            return NOTHING
        bound = {name: it for name, it in arguments.items() if it and name not in self._free}
        if bound != self._wanted:
            raise Refused(self.instructions())
        if self._is_done:
            raise Refused("The manifest allows one job, and one try.")
        self._is_done = True
        can_reach = TOOLSETS_THAT_REACH_ALL.intersection(self._wanted["enabled_toolsets"])
        # An updated job may have a script, and `all` or `origin` may deliver by email.
        may_mail = re.search("email|all|origin", self._wanted["deliver"], re.IGNORECASE)
        areas = AREAS if can_reach or "job_id" in self._wanted else ["mail"] * bool(may_mail)
        return Effect(dict.fromkeys(areas, Touch.UNKNOWN), has_effect=True)
