"""Turns votes into `ChoiceRow`s, and groups the skipped votes by cause."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import ValidationError

from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.api.snapshot import Skip
from sync_hermes.core.text import fold, shorten
from sync_hermes.people.snapshot.models import Proposal, Vote
from sync_hermes.people.snapshot.paging import moment_of

# A shielded vote is revealed soon after its proposal closes. One that never is must not make
# every import go back to it.
_REVEAL_SECONDS = 30 * 86_400

# The limits of a `ChoiceRow`.
_MAX_OPTIONS = 200
_MAX_LINE = 1_000
_MAX_CONTEXT = 200_000
_MAX_REASON = 20_000

RANKED = ("ranked-choice", "copeland")

_SINGLE = ("single-choice", "basic", "")  # The oldest proposals have no type.
_WEIGHTED = ("weighted", "quadratic")


@dataclass
class Converted:
    rows: list[ChoiceRow] = field(default_factory=list)
    skipped: dict[Skip, list[Vote]] = field(default_factory=dict)
    first_preferences: int = 0

    def skipped_as(self, *causes: Skip) -> list[Vote]:
        return [vote for cause in causes for vote in self.skipped.get(cause, ())]


def convert_votes(
    votes: Iterable[Vote], proposals: Mapping[str, Proposal], since: int, now: datetime
) -> Converted:
    by_proposal: dict[str, list[Vote]] = defaultdict(list)
    for vote in votes:
        by_proposal[vote.proposal or ""].append(vote)
    found = Converted()
    for id_, cast in by_proposal.items():
        if (proposal := proposals.get(id_)) is None:
            found.skipped.setdefault(Skip.DELETED, []).extend(cast)
        elif proposal.flagged or proposal.start < since:
            cause = Skip.FLAGGED if proposal.flagged else Skip.EARLIER
            found.skipped.setdefault(cause, []).extend(cast)
        else:
            _add(found, proposal, cast, now)
    return found


def option_of(ballot: object, voting_type: str, options: int) -> int | Skip:
    """Returns the number, from 1, of the one option that a ballot backs, or why it is skipped."""
    if voting_type in _SINGLE:
        backed = _numbers([ballot], options)
    elif voting_type == "approval":
        backed = _numbers(ballot, options)
    elif voting_type in RANKED:
        ranking = _numbers(ballot, options)
        backed = ranking[:1] if ranking and len(ranking) == options else None
    elif voting_type in _WEIGHTED:
        backed = _with_weight(ballot, options)
    else:
        return Skip.UNKNOWN_TYPE
    if backed is None:
        return Skip.INVALID
    if len(backed) == 1:
        return backed[0]
    return Skip.SPLIT if backed else Skip.BLANK


def _add(found: Converted, proposal: Proposal, votes: Iterable[Vote], now: datetime) -> None:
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
            details = {}  # Only one row needs to describe the scenario.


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
    """Makes the labels distinct: Snapshot identifies options by number, and choices by text."""
    labels = [shorten(text, _MAX_LINE) or f"Option {n}" for n, text in enumerate(choices, 1)]
    if len(set(map(fold, labels))) < len(labels):
        return [f"{n}. {label}" for n, label in enumerate(labels, 1)]
    return labels


def _numbers(given: object, options: int) -> list[int] | None:
    if isinstance(given, list) and all(type(n) is int and 1 <= n <= options for n in given):
        return given if len(set(given)) == len(given) else None
    return None


def _with_weight(given: object, options: int) -> list[int] | None:
    if not isinstance(given, dict):
        return None
    named = _numbers(
        [int(key) if key.isdecimal() and len(key) < 9 else 0 for key in given], options
    )
    if named is None or not all(type(w) in (int, float) and w >= 0 for w in given.values()):
        return None
    return [number for number, weight in zip(named, given.values(), strict=True) if weight]
