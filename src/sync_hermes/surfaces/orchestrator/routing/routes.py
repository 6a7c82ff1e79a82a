"""The router's types: what it is told about a caller, and the routes that it can return."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

PROFILE = "get_user_profile"
LIFT = "get_agent_lift_for_user"
ALIGNMENT = "get_team_alignment"
VOICE = "get_voice_equity"
FAULT_LINES = "get_fault_lines"
RELEVANT_VOICES = "find_relevant_voices"
TRUST = "get_trust_recommendation"
HISTORY = "query_decision_history"
CAPTURE = "capture_decision"
TAG = "tag_outcome"

VIEWS = (ALIGNMENT, VOICE, FAULT_LINES)
READS = (PROFILE, LIFT, *VIEWS, RELEVANT_VOICES, TRUST, HISTORY)
WRITES = (CAPTURE, TAG)

Args = dict[str, Any]
Missing = Literal["skill", "team", "question", "id", "outcome", "transcript", "consent"]


@dataclass(frozen=True)
class Reach:
    person: str
    teams: Sequence[str]
    today: date
    has_file: bool = False


@dataclass(frozen=True)
class Routed:
    skill: str
    args: Args
    remark: str = ""  # Tells the caller which part of the request could not be applied.


@dataclass(frozen=True)
class DecisionSearch:
    team: str
    search: str


@dataclass(frozen=True)
class Unsure:
    question: str
    pending: dict[str, Any]  # For `Router.resume`. It may hold a whole transcript.
    decision_search: DecisionSearch | None = None
    skill: str | None = None  # None if the skill is not known yet.

    @property
    def missing(self) -> Missing:
        missing: Missing = self.pending["missing"]
        return missing


@dataclass(frozen=True)
class Open:
    """A compound question, or one that no single skill answers. Its parts are all reads."""

    parts: tuple[Routed, ...]


@dataclass(frozen=True)
class OffTopic:
    pass


@dataclass(frozen=True)
class TaskStatus:
    id: str


Route = Routed | Unsure | Open | OffTopic | TaskStatus
