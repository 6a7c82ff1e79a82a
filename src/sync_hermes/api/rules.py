"""The words in which an operation says who may call it."""

from dataclasses import dataclass
from enum import Enum, StrEnum


class CallerKind(StrEnum):
    AGENT = "agent"
    HUMAN = "human"
    OPERATOR = "operator"
    SERVICE = "service"  # Running one of its own jobs.
    INVITEE = "invitee"  # Holds an invite, and is not its person until they accept it.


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
    """What the door looks up before the handler runs, and names in the audit row."""

    CALLER = "what the caller may see"
    PERSON = "the key's own person; the operator names anyone"
    TEAM = "the team named"


class Gate(Enum):
    """Who needs the tenant's orchestrator for a call."""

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
    role: Role = Role.MEMBER  # The least role in the team that it is about.
    founds_team: bool = False  # Whether that team may be one that does not exist yet.
    scope: Scope | None = None  # What an agent key needs besides.
    team_view: bool = False  # A read grant opens it too, and an owner can close it to agents.
    gate: Gate = Gate.NOBODY
    private_too: bool = False  # Whether the team may be a person's private one.


TEAM_VIEW = Rule(ANYONE, About.TEAM, team_view=True)
GATED_VIEW = Rule(ANYONE, About.TEAM, team_view=True, gate=Gate.AGENTS)
