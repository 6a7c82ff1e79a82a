"""Builds a team's record from its own choices, and from nothing that its people did elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, Row, Text, cast, select

from sync_hermes.access.tables import members, people
from sync_hermes.choices.replies import Reply, reply_of
from sync_hermes.choices.store import IN_ORDER
from sync_hermes.choices.tables import choices, scenarios
from sync_hermes.core.sql import chunks
from sync_hermes.core.text import fold, shorten
from sync_hermes.language.embedder import DIMENSIONS
from sync_hermes.signals import store as evidence
from sync_hermes.signals.catalog import NAMES
from sync_hermes.signals.expectation import Teammates
from sync_hermes.signals.history import Reason, TeamHistory
from sync_hermes.signals.measurement import measure
from sync_hermes.signals.tables import scenario_readings
from sync_hermes.signals.text import reference_shares
from sync_hermes.teams.chance import usual_agreement
from sync_hermes.teams.record import OTHER, Array, Record, Scenario

_Rows = Sequence[Row[*tuple[Any, ...]]]

_QUESTION_CHARACTERS = 500
_NOBODY = frozenset({"nobody", "no one", "no-one", "none", "n/a", "na", "-", "myself", "me"})


class _Vote(NamedTuple):
    """Quicker to read by name than a row, of which there may be a million."""

    person_id: int
    scenario_id: int
    choice: str
    decided_at: datetime
    dated: bool


def load_record(db: Connection, team_id: int) -> Record:
    in_team = scenarios.c.team_id == team_id
    listed_votes = db.execute(
        select(*choices.c["person_id", "scenario_id", "choice", "decided_at", "dated"])
        .join_from(choices, scenarios)
        .where(in_team)
        .order_by(*IN_ORDER)
    ).all()
    history = evidence.team_history(db, team_id)
    listed = select(scenarios.c.id, scenarios.c.options, scenario_readings.c.vector)
    read = {row.id: row for row in db.execute(listed.join(scenario_readings).where(in_team))}
    # A read holds no lock, so a scenario may have come or gone between these statements.
    known = read.keys() & history.settings.keys()
    votes = [vote for vote in map(_Vote._make, listed_votes) if vote.scenario_id in known]

    began = {vote.scenario_id: vote.decided_at for vote in reversed(votes) if vote.dated}
    scenario = {id_: at for at, id_ in enumerate(dict.fromkeys(vote.scenario_id for vote in votes))}
    crew = _people(db, team_id, {vote.person_id for vote in votes})
    person = {row.id: at for at, row in enumerate(crew)}
    votes = [vote for vote in votes if vote.person_id in person]
    taken = sorted({(scenario[vote.scenario_id], vote.choice) for vote in votes})
    option = {pair: at for at, pair in enumerate(taken)}
    rows = [(person[who], option[scenario[where], what]) for who, where, what, *_ in votes]
    tallies: list[Counter[str]] = [Counter() for _ in scenario]
    for (at, text), count in zip(taken, np.bincount([row[1] for row in rows]), strict=True):
        tallies[at][fold(text)] += int(count)

    stated = [frozenset(map(fold, read[id_].options)) for id_ in scenario]
    in_all: Counter[str] = Counter()
    for tally in tallies:
        in_all.update(tally)
    texts = [
        OTHER if not stated[at] and in_all[fold(text)] == 1 and _is_phrase(text) else text
        for at, text in taken
    ]
    leans, reasons = _signals(db, history, person, scenario)
    vectors = b"".join(read[id_].vector for id_ in scenario)
    return Record(
        ids=np.array(list(person), np.int64),
        names=[row.handle if row.is_member and not row.opted_out else None for row in crew],
        idle_days=_idle_days(votes, person),
        leans=leans,
        scenarios=[_scenario(history, id_, began.get(id_)) for id_ in scenario],
        meanings=np.frombuffer(vectors, evidence.STORED_FLOAT).reshape(-1, DIMENSIONS),
        usual_agreement=usual_agreement(tallies, stated),
        options=texts,
        scenario_of=np.array([at for at, _ in taken], np.int32),
        is_side=np.array(
            [text != OTHER and reply_of(text) is not Reply.PASS for text in texts], bool
        ),
        votes=np.array(rows, np.int32).reshape(-1, 2),
        reasons=reasons,
        citations=_citations(db, team_id, crew, scenario),
    )


def _is_phrase(text: str) -> bool:
    return len(text.split()) > 2 or len(text) > 30


def _people(db: Connection, team_id: int, voters: set[int]) -> _Rows:
    enrolled = select(members.c.person_id).filter_by(team_id=team_id)
    listed = select(
        *people.c["id", "handle", "folded", "opted_out"],
        people.c.id.in_(enrolled).label("is_member"),
    )
    everyone = voters | set(db.scalars(enrolled))
    found = [
        row for part in chunks(everyone) for row in db.execute(listed.where(people.c.id.in_(part)))
    ]
    return sorted(found, key=lambda row: row.folded)


def _scenario(history: TeamHistory, id_: int, began: datetime | None) -> Scenario:
    setting = history.settings[id_]
    question = shorten(setting.question, _QUESTION_CHARACTERS)
    return Scenario(
        setting.ref,
        question,
        setting.category,
        f"{began.year}-Q{(began.month + 2) // 3}" if began else "",
    )


def _idle_days(votes: Sequence[_Vote], person: Mapping[int, int]) -> Array:
    """By the dated choices. Only in a team without any does the time of recording count."""
    dated = [vote for vote in votes if vote.dated] or votes
    latest = {vote.person_id: vote.decided_at for vote in dated}
    idle = np.zeros(len(person))
    for id_, at in latest.items():
        idle[person[id_]] = (dated[-1].decided_at - at).days
    return idle


def _signals(
    db: Connection, history: TeamHistory, person: Mapping[int, int], scenario: Mapping[int, int]
) -> tuple[Array, Array]:
    """From reasons alone: a pick that spoke for a signal would tell of a vote."""
    given: dict[int, list[Reason]] = defaultdict(list)
    for reason in history.reasons:
        if reason.person_id in person and reason.setting.id in scenario:
            given[reason.person_id].append(reason)
    teammates = Teammates(history, reference_shares())
    disputed = evidence.disputed_signals(db, given)
    leans, cited = np.zeros((len(person), len(NAMES)), np.float32), []
    for id_, theirs in given.items():
        measured = measure(theirs, [], {theirs[0].setting.team_id: teammates}, disputed[id_])
        for one in measured.signals:
            leans[person[id_], NAMES.index(one.signal.name)] = 0 if one.disputed else one.score
        cited += [
            (person[id_], scenario[reason.setting.id], NAMES.index(name))
            for reason in measured.reasons
            for name in reason.quotes.keys() - disputed[id_]
        ]
    return leans, np.array(sorted(cited), np.int32).reshape(-1, 3)


def _citations(db: Connection, team_id: int, crew: _Rows, scenario: Mapping[int, int]) -> Array:
    by_id = {row.id: at for at, row in enumerate(crew)}
    by_handle = {row.folded: at for at, row in enumerate(crew)}
    moved = db.execute(
        select(*choices.c["person_id", "scenario_id", "moved_by"])
        .join_from(choices, scenarios)
        .where(scenarios.c.team_id == team_id, cast(choices.c.moved_by, Text) != "[]")
    )
    rows = [
        (
            by_id[row.person_id],
            scenario[row.scenario_id],
            by_handle.get(name, by_handle.get(name.lstrip("@"), -1)),
        )
        for row in moved
        if row.person_id in by_id and row.scenario_id in scenario
        for name in map(fold, row.moved_by)
        if name in by_handle or name not in _NOBODY
    ]
    return np.array([row for row in rows if row[0] != row[2]], np.int32).reshape(-1, 3)
