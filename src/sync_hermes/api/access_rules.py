"""The access rules by which an operation declares who may call it."""

from dataclasses import dataclass
from enum import Enum, StrEnum


class CallerKind(StrEnum):
    AGENT = "agent"
    HUMAN = "human"
    OPERATOR = "operator"
    SERVICE = "service"  # The service itself, running a job or receiving a webhook.
    INVITEE = "invitee"  # Holds an invite, and has its person's rights only after accepting it.


class Role(StrEnum):
    MEMBER = "member"
    ADMIN = "admin"
    OWNER = "owner"

    def covers(self, other: "Role") -> bool:
        ranks = list(Role)
        return ranks.index(self) >= ranks.index(other)


class Scope(StrEnum):
    LEDGER = "ledger"


class About(Enum):
    """What the dispatcher looks up before the handler runs, and names in the audit row."""

    CALLER = "what the caller may see"
    PERSON = "the key's own person; the operator names anyone"
    TEAM = "the team named"


class Gate(Enum):
    """Which callers must send the call through the tenant's orchestrator."""

    NOBODY = "nobody"
    AGENTS = "agent keys, once the tenant has one"
    EVERYONE = "everyone: it is the orchestrator's own bookkeeping"


ANYONE = frozenset({CallerKind.AGENT, CallerKind.HUMAN, CallerKind.OPERATOR})
ANY_KEY = frozenset({CallerKind.AGENT, CallerKind.HUMAN})
PEOPLE = frozenset({CallerKind.HUMAN, CallerKind.OPERATOR})
OPERATOR = frozenset({CallerKind.OPERATOR})


@dataclass(frozen=True)
class Rule:
    callers: frozenset[CallerKind]
    about: About
    role: Role = Role.MEMBER  # The lowest role needed in the team that the call is about.
    creates_team: bool = False  # Whether the call may name a team that does not exist yet.
    scope: Scope | None = None  # The scope that an agent key also needs.
    team_view: bool = False  # A read grant allows it too, and an owner can close it to agents.
    gate: Gate = Gate.NOBODY
    allows_private_team: bool = False  # Whether the team may be a person's private one.


TEAM_VIEW = Rule(ANYONE, About.TEAM, team_view=True)
GATED_VIEW = Rule(ANYONE, About.TEAM, team_view=True, gate=Gate.AGENTS)
