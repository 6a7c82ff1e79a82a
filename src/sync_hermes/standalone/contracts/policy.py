"""What a remote allows. The client checks it, and the worker checks its own installed copy."""

import json
import re
from dataclasses import asdict, dataclass, field
from typing import Self

from sync_hermes.core.errors import Forbidden
from sync_hermes.core.text import fold, listed
from sync_hermes.standalone.contracts.contract import Approval, Contract
from sync_hermes.standalone.contracts.modes import Mode

# Programs that are agents themselves. A delegated run may not delegate further.
AGENTS = (
    *("aider", "amp", "blackbox", "claude", "cline", "codex", "copilot", "cursor-agent", "droid"),
    *("gemini", "goose", "hermes", "openclaw", "opencode", "openhands", "qwen", "sync-hermes"),
)
_AGENT_OR_ROUTER = re.compile(
    rf"(?<![a-z])(?:{'|'.join(AGENTS)}|(?:sub|multi)?agent(?:s|ic)?|rout(?:er|ing)|swarm|kanban"
    r"|delegat\w+|orchestrat\w+|dispatch\w*)(?![a-z])"
)


def check_skill(name: str) -> None:
    if _AGENT_OR_ROUTER.search(name.lower()):
        raise Forbidden(
            f"'{name}' reads as an agent or router skill. Those are never allowed, since they "
            "would hand the work on."
        )


@dataclass(frozen=True, kw_only=True)
class Policy:
    name: str
    owner: str
    hermes: str = "hermes"  # The launcher: a path, or a name to find on the PATH.
    hermes_home: str = "~/.hermes"
    workspace_root: str = "~/hermes-workspace"
    signer: str | None = None  # The service's public key. If set, approvals must be signed.
    runs_at_once: int = 2
    targets: dict[str, list[str]] = field(default_factory=lambda: {m: ["hermes"] for m in Mode})
    skills: dict[str, list[str]] = field(default_factory=lambda: {m: [] for m in Mode})

    @classmethod
    def read(cls, written: str) -> Self:
        return cls(**json.loads(written))

    @property
    def text(self) -> str:
        return json.dumps(asdict(self), indent=2, sort_keys=True) + "\n"

    def approval_for(self, mode: Mode) -> Approval:
        if not mode.needs_approval:
            return Approval.NONE
        return Approval.SIGNED if self.signer else Approval.PHRASE

    def check(self, contract: Contract) -> None:
        mode = contract.mode
        if contract.remote["name"] != self.name or fold(contract.owner) != fold(self.owner):
            raise Forbidden(f"That contract is not for the remote {self.name} of {self.owner}.")
        for skill in contract.skills:
            check_skill(skill)
        for kind, asked, allowed in (
            ("target", [contract.target], self.targets.get(mode, [])),
            ("skill", contract.skills, self.skills.get(mode, [])),
        ):
            if refused := [one for one in asked if one not in allowed]:
                raise Forbidden(
                    f"{self.name} does not allow the {kind} '{refused[0]}' in {mode}. It allows "
                    f"{listed(allowed) if allowed else 'none'}. Its owner can add one with "
                    "`sync-hermes delegate remote allow`, and then `install-remote`."
                )
