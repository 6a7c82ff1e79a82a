"""Reads Loomio's export of a poll: the sections `poll`, `poll_options` and `votes`.

Each section is a row with its name, then a header, then its rows. A vote has a column for each
option, which holds the score that the voter gave it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import as_label, header_key, quoted
from sync_hermes.core.grids.models import GridRow
from sync_hermes.core.grids.sheets import labels_of
from sync_hermes.core.markup import own_words
from sync_hermes.core.text import count_of, fold
from sync_hermes.people.choices.readers.models import (
    IGNORE,
    ChoiceSheet,
    ColumnUse,
    ReadOptions,
    Record,
    Records,
)
from sync_hermes.people.choices.readers.surveys.contents import names_someone

_SECTIONS = ("poll", "polloptions", "votes")
_OF_A_VOTE = [
    "id",
    "pollid",
    "voterid",
    "votername",
    "membertitle",
    "delegate",
    "createdat",
    "updatedat",
    "reason",
    "reasonformat",
]
_ROLES = {"votername": "person", "updatedat": "decided_at", "reason": "rationale"}
_AGAIN = "Export the poll again."


@dataclass
class _Section:
    headers: list[str] = field(default_factory=list)
    rows: list[GridRow] = field(default_factory=list)
    _places: dict[str, int] = field(default_factory=dict)

    def add(self, row: GridRow) -> None:
        if self.headers:
            self.rows.append(row)
            return
        self.headers = labels_of(row)
        # An option may be called "reason" too, so the first column of a name is the one meant.
        self._places = {header_key(one): at for at, one in reversed(list(enumerate(self.headers)))}

    def place(self, key: str) -> int | None:
        return self._places.get(key)

    def text(self, row: GridRow, key: str) -> str:
        at = self.place(key)
        return as_label(row.cells[at]) if at is not None and at < len(row.cells) else ""


_Poll = dict[str, _Section]  # By the section's name.


class _Ballot(NamedTuple):
    row: GridRow
    scores: dict[str, float]  # By option. Those without a score are left out.
    fault: str | None = None


def first_row_in(top: Sequence[GridRow]) -> int | None:
    """Returns where Loomio's export starts, if the grid is one."""
    names = [labels_of(row) for row in top]
    for at, (labels, after) in enumerate(pairwise(names)):
        keys = set(map(header_key, after))
        if _section_named(labels) == "poll" and {"id", "title"} <= keys:
            return at
        if labels[:1] and labels[0].startswith("Groups (") and {"id", "key", "name"} <= keys:
            raise Invalid(
                "it is Loomio's export of a group, which does not say how anyone voted. Export "
                "each poll from its own page instead."
            )
    return None


def loomio_records(sheet: ChoiceSheet, options: ReadOptions, notes: list[str]) -> Records:
    if options.columns or options.person or options.person_column:
        raise Invalid("Loomio's export has fixed columns, so no flag can name them or the person.")
    polls = _polls(sheet.rows)
    names = _voter_names([poll["votes"] for poll in polls], notes)
    records = (one for poll in polls for one in _records(poll, names, notes))
    return Records(records, _uses(polls[0]))


def _section_named(labels: list[str]) -> str | None:
    filled = list(filter(None, labels))
    return key if len(filled) == 1 and (key := header_key(filled[0])) in _SECTIONS else None


def _polls(rows: Iterable[GridRow]) -> list[_Poll]:
    """Returns each poll's sections. Exports that were joined end to end hold several polls."""
    polls: list[_Poll] = []
    section = _Section()
    for row in rows:
        if (name := _section_named(labels_of(row))) is None:
            section.add(row)
            continue
        if name == "poll":
            polls.append({})
        section = polls[-1].setdefault(name, _Section())
    for poll in polls:
        about, votes = poll["poll"], poll.get("votes")
        if not (about.rows and about.text(about.rows[0], "title")) or about.rows[0].fault:
            raise Invalid(f"it is Loomio's export, but its poll has no readable title. {_AGAIN}")
        if votes is None or votes.place("votername") is None:
            raise Invalid(f"it is Loomio's export, but has no votes with a voter_name. {_AGAIN}")
    return polls


def _voter_names(sections: Sequence[_Section], notes: list[str]) -> dict[tuple[str, str], str]:
    """Names each (voter_name, voter_id). Voters who share a name get their id after it."""
    voters = {
        (votes.text(row, "votername"), votes.text(row, "voterid"))
        for votes in sections
        for row in votes.rows
        if names_someone(votes.text(row, "votername"))
    }
    if not voters and any(votes.rows for votes in sections):
        raise Invalid("it is an anonymous poll of Loomio's, so its votes are nobody's.")
    ids: dict[str, set[str]] = defaultdict(set)
    for name, id_ in voters:
        ids[fold(name)].add(id_)
    shared = {voter for voter in voters if len(ids[fold(voter[0])]) > 1}
    if shared:
        notes.append(f"{len(shared):,} voters share a name, so each has their Loomio id after it.")
    return {one: f"{one[0]} ({one[1]})" if one in shared else one[0] for one in voters}


def _records(poll: _Poll, names: dict[tuple[str, str], str], notes: list[str]) -> Iterator[Record]:
    about, votes = poll["poll"], poll["votes"]
    title, details, id_ = (about.text(about.rows[0], key) for key in ("title", "details", "id"))
    options = _options(poll)
    ballots = [_ballot(row, options, len(votes.headers)) for row in votes.rows]
    cast = [ballot for ballot in ballots if ballot.scores or ballot.fault]
    lowest_wins = _are_ranks(cast)
    picks = [_favourites(ballot.scores, lowest_wins) for ballot in cast]
    notes.append(f"Read as Loomio's poll {quoted(title)}.")
    if any(len(set(ballot.scores.values())) > 1 for ballot in cast):
        best = "first preference" if lowest_wins else "option with the highest score"
        notes.append(f"Its votes rank or score the options. Each voter's choice is their {best}.")
    if undecided := len(ballots) - len(cast):
        notes.append(f"Left out {count_of(undecided, 'person', 'people')} who chose no option.")

    described: dict[str, object] = {"context": own_words(details)}
    scenario = {"scenario": f"loomio-{id_}" if id_ else title, "question": title}
    # Several options together are one choice, which a list of the options would refuse.
    if all(len(picked) < 2 for picked in picks):
        described["options"] = list(options.values())
    for ballot, picked in zip(cast, picks, strict=True):
        # Only the first row describes the poll, whose details may be long.
        row, cells, described = ballot.row, described | scenario, {}
        person = names.get((votes.text(row, "votername"), votes.text(row, "voterid")))
        if ballot.fault or person is None:
            yield Record(row.line, cells, ballot.fault or "'voter_name' names no person")
            continue
        reason = votes.text(row, "reason")
        cells |= {"person": person, "choice": ", ".join(picked)}
        cells["rationale"] = (
            reason if votes.text(row, "reasonformat") == "md" else own_words(reason)
        )
        # A voter's row is created when they are invited, and updated when they vote.
        if when := votes.text(row, "updatedat") or votes.text(row, "createdat"):
            cells["decided_at"] = when
        yield Record(row.line, cells)


def _options(poll: _Poll) -> dict[int, str]:
    """Returns the option that each column of the votes stands for, by position."""
    votes, listed = poll["votes"], poll.get("polloptions", _Section())
    fixed = set(map(votes.place, _OF_A_VOTE))
    others = {at: header for at, header in enumerate(votes.headers) if header and at not in fixed}
    # The list of options also counts the undecided, under an id that is no real one.
    real = (row for row in listed.rows if listed.text(row, "id").strip("0").isdecimal())
    names = {listed.text(row, "name") for row in real}
    if len(names) > 1 and names <= set(others.values()):
        return {at: header for at, header in others.items() if header in names}
    return others


def _ballot(row: GridRow, options: dict[int, str], width: int) -> _Ballot:
    if row.fault or len(labels_of(row)) > width:
        return _Ballot(row, {}, row.fault or f"has more cells than the {width} of its header")
    scores = {}
    for at, cell in enumerate(row.cells):
        if at in options and (text := as_label(cell)):
            try:
                scores[options[at]] = float(text.replace(",", "."))
            except ValueError:
                return _Ballot(row, {}, f"{quoted(options[at])}: {quoted(text)} is not a score")
    return _Ballot(row, scores if any(scores.values()) else {})


def _are_ranks(ballots: Sequence[_Ballot]) -> bool:
    """Whether 1 is the first preference, as in an election by single transferable vote.

    Other ranked polls count down from the top score, so only here does a short ballot start at 1.
    """
    scored = [sorted(ballot.scores.values()) for ballot in ballots if ballot.scores]
    count_up = all(scores == list(range(1, len(scores) + 1)) for scores in scored)
    return count_up and len(set(map(len, scored))) > 1


def _favourites(scores: dict[str, float], lowest_wins: bool) -> list[str]:
    best = (min if lowest_wins else max)(scores.values(), default=None)
    return [option for option, score in scores.items() if score == best]


def _uses(poll: _Poll) -> list[ColumnUse]:
    votes = poll["votes"]
    roles = {votes.place(key): role for key, role in _ROLES.items()}
    roles |= dict.fromkeys(_options(poll), "choice")
    return [ColumnUse(at + 1, one, roles.get(at, IGNORE)) for at, one in enumerate(votes.headers)]
