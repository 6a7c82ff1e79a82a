"""Turns votes into rows of the choice table, and keeps those that are none by their cause."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import ValidationError

from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.api.daos import Skip
from sync_hermes.core.text import fold, shorten
from sync_hermes.daos.ballots import RANKED, option_of
from sync_hermes.daos.models import Proposal, Vote
from sync_hermes.daos.paging import moment_of

# A shielded vote is revealed soon after its proposal closes. One that never is must not make
# every import go back to it.
_REVEAL_SECONDS = 30 * 86_400

# What a row can hold.
_MAX_OPTIONS = 200
_MAX_LINE = 1_000
_MAX_CONTEXT = 200_000
_MAX_REASON = 20_000


@dataclass
class Sorted:
    rows: list[ChoiceRow] = field(default_factory=list)
    skipped: dict[Skip, list[Vote]] = field(default_factory=dict)
    first_preferences: int = 0

    def left_as(self, *causes: Skip) -> list[Vote]:
        return [vote for cause in causes for vote in self.skipped.get(cause, ())]


def sort_votes(
    votes: Iterable[Vote], proposals: Mapping[str, Proposal], since: int, now: datetime
) -> Sorted:
    by_proposal: dict[str, list[Vote]] = defaultdict(list)
    for vote in votes:
        by_proposal[vote.proposal or ""].append(vote)
    found = Sorted()
    for id_, cast in by_proposal.items():
        if (proposal := proposals.get(id_)) is None:
            found.skipped.setdefault(Skip.DELETED, []).extend(cast)
        elif proposal.flagged or proposal.start < since:
            cause = Skip.FLAGGED if proposal.flagged else Skip.EARLIER
            found.skipped.setdefault(cause, []).extend(cast)
        else:
            _add(found, proposal, cast, now)
    return found


def _add(found: Sorted, proposal: Proposal, votes: Iterable[Vote], now: datetime) -> None:
    labels = _labels(proposal.choices)
    details = {
        "question": shorten(proposal.title, _MAX_LINE),
        "context": proposal.body[:_MAX_CONTEXT],
        "options": labels if len(labels) <= _MAX_OPTIONS else (),
    }
    for vote in votes:
        option = _option(vote, proposal, now)
        row = option if isinstance(option, Skip) else _row(vote, labels[option - 1], details)
        if isinstance(row, Skip):
            found.skipped.setdefault(row, []).append(vote)
        else:
            found.rows.append(row)
            found.first_preferences += proposal.type in RANKED
            details = {}  # They are needed on one row only.


def _option(vote: Vote, proposal: Proposal, now: datetime) -> int | Skip:
    if proposal.privacy and isinstance(vote.choice, str):
        overdue = now.timestamp() > proposal.end + _REVEAL_SECONDS
        return Skip.UNREVEALED if overdue else Skip.SHIELDED
    return option_of(vote.choice, proposal.type, len(proposal.choices))


def _row(vote: Vote, choice: str, details: Mapping[str, object]) -> ChoiceRow | Skip:
    cells = {
        "person": vote.voter,
        "scenario": vote.proposal,
        "choice": choice,
        "rationale": vote.reason[:_MAX_REASON],
        "decided_at": moment_of(vote.created),
    }
    try:
        return ChoiceRow.model_validate({**cells, **details})
    except ValidationError:
        return Skip.INVALID


def _labels(choices: Sequence[str]) -> list[str]:
    """Snapshot tells options apart by their number, and we by their words."""
    labels = [shorten(text, _MAX_LINE) or f"Option {n}" for n, text in enumerate(choices, 1)]
    if len(set(map(fold, labels))) < len(labels):
        return [f"{n}. {label}" for n, label in enumerate(labels, 1)]
    return labels
