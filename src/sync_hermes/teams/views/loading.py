"""Builds a team's record from that team's choices only, never from its members' other teams."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, Text, case, cast, func, literal, null, select, true

from sync_hermes.access.tables import members, people
from sync_hermes.api.choice_table import NOBODY
from sync_hermes.core.language.embedder import DIMENSIONS
from sync_hermes.core.sql import chunks
from sync_hermes.core.text import fold, shorten
from sync_hermes.people.choices.store import IN_ORDER
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.editions.batches import IMPORTED, VOTED
from sync_hermes.people.editions.store import (
    IN_PUBLISHED_ORDER,
    IS_PUBLISHED,
    IS_UNNAMED,
    published,
)
from sync_hermes.people.editions.tables import published_scenarios, published_votes
from sync_hermes.people.signals import store as evidence
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.expectation import Teammates
from sync_hermes.people.signals.measurement import measure
from sync_hermes.people.signals.models import Reason, TeamHistory
from sync_hermes.people.signals.tables import scenario_readings
from sync_hermes.people.signals.text import reference_shares
from sync_hermes.teams.views.options import DELETED, Taken, group_options
from sync_hermes.teams.views.record import Array, Scenario, TeamRecord
from sync_hermes.teams.views.statistics import usual_agreement

_QUESTION_CHARACTERS = 500


_CURRENT = (
    select(*choices.c["person_id", "scenario_id", "choice", "decided_at", "dated"])
    .add_columns(literal(IMPORTED), choices.c.choice.label("compared"))
    .join_from(choices, scenarios)
    .order_by(*IN_ORDER)
)
_BLANK = DELETED + cast(published.choice_id, Text)
_PUBLISHED = (
    select(
        # An unnamed vote goes to a placeholder person, whose id is the negative of the real one.
        case((IS_UNNAMED, -published.person_id), else_=published.person_id),
        published.scenario_id,
        func.coalesce(published.choice, _BLANK),
        *published["decided_at", "dated"],
        # Unnamed votes and deleted text get no batch, so they count in totals but not in pairs.
        case((IS_UNNAMED | published.compared.is_(None), null()), else_=published.batch),
        func.coalesce(published.compared, _BLANK),
    )
    .join_from(published_votes, scenarios)
    .order_by(*IN_PUBLISHED_ORDER)
)


class _Vote(NamedTuple):
    """Faster to read by name than a SQLAlchemy row, and there may be a million."""

    person_id: int
    scenario_id: int
    choice: str
    decided_at: datetime
    dated: bool
    batch: str | None
    compared: str


class _Person(NamedTuple):
    id: int
    handle: str = ""
    folded: str = ""
    opted_out: bool = False
    is_member: bool = False


def load_record(db: Connection, team_id: int, *, current: bool) -> TeamRecord:
    """Loads the published votes or, if `current`, the live choices that few callers may see."""
    in_team = scenarios.c.team_id == team_id
    listed_votes = db.execute((_CURRENT if current else _PUBLISHED).where(in_team)).all()
    history = evidence.team_history(db, team_id)
    if current:
        history = history._replace(unpublished=())
    listed = select(scenarios.c.id, scenarios.c.options, scenario_readings.c.vector)
    read = {row.id: row for row in db.execute(listed.join(scenario_readings).where(in_team))}
    # A read holds no lock, so a scenario may have come or gone between these statements.
    known = read.keys() & history.scenario_infos.keys()
    votes = [vote for vote in map(_Vote._make, listed_votes) if vote.scenario_id in known]

    began = {vote.scenario_id: vote.decided_at for vote in reversed(votes) if vote.dated}
    filters = {id_: (one.category, began.get(id_)) for id_, one in history.scenario_infos.items()}
    offered = {id_: row.options for id_, row in read.items()}
    if not current:
        fixed = select(published_scenarios).join(scenarios).where(in_team)
        for row in db.execute(fixed):
            filters[row.scenario_id] = (row.category, row.began)
            offered[row.scenario_id] = row.options
    scenario = {id_: at for at, id_ in enumerate(dict.fromkeys(vote.scenario_id for vote in votes))}
    persons = _people(db, team_id, {vote.person_id for vote in votes})
    person = {row.id: at for at, row in enumerate(persons)}
    votes = [vote for vote in votes if vote.person_id in person]
    stated = [offered[id_] for id_ in scenario]
    questions = [history.scenario_infos[id_].question for id_ in scenario]
    chosen = [(scenario[vote.scenario_id], vote.choice) for vote in votes]
    taken, options = taken_before, compared = _options(chosen, stated, questions)
    if any(vote.compared != vote.choice for vote in votes):
        before = [(scenario[vote.scenario_id], vote.compared) for vote in votes]
        taken_before, compared = _options(before, stated, questions)
    tallies: list[Counter[str]] = [Counter() for _ in scenario]
    for one in taken:
        tallies[one.scenario][one.key] += sum(one.votes.values())

    leans, reasons = _signals(db, history, person, scenario)
    batches = {name: at for at, name in enumerate(sorted({v.batch for v in votes if v.batch}))}
    vectors = b"".join(read[id_].vector for id_ in scenario)
    return TeamRecord(
        ids=np.array(list(person), np.int64),
        names=[row.handle if row.is_member and not row.opted_out else None for row in persons],
        idle_days=_idle_days(votes, person),
        leans=leans,
        scenarios=[_scenario(history, id_, *filters[id_]) for id_ in scenario],
        meanings=np.frombuffer(vectors, evidence.STORED_FLOAT).reshape(-1, DIMENSIONS),
        usual_agreement=usual_agreement(tallies, [frozenset(map(fold, one)) for one in stated]),
        options=[one.name for one in taken],
        scenario_of=np.array([one.scenario for one in taken], np.int32),
        is_side=np.array([one.is_side for one in taken], bool),
        grades={str(at): one.votes for at, one in enumerate(taken) if len(one.votes) > 1},
        scenario_of_compared=np.array([one.scenario for one in taken_before], np.int32),
        is_self_recorded=np.array([name.startswith(VOTED) for name in batches], bool),
        batch_of=np.array([batches.get(vote.batch or "", -1) for vote in votes], np.int32),
        votes=np.c_[np.array([person[vote.person_id] for vote in votes], np.int32), options],
        compared=compared,
        reasons=reasons,
        citations=_citations(db, team_id, persons, scenario, current),
    )


def _options(
    chosen: Sequence[tuple[int, str]], stated: Sequence[Sequence[str]], questions: Sequence[str]
) -> tuple[list[Taken], Array]:
    """Groups votes, given as (scenario, text), into options. Also returns each vote's option."""
    tallies: list[Counter[str]] = [Counter() for _ in stated]
    for at, text in chosen:
        tallies[at][text] += 1
    taken = group_options(tallies, stated, questions)
    place = {(one.scenario, text): at for at, one in enumerate(taken) for text in one.votes}
    return taken, np.array([place[one] for one in chosen], np.int32)


def _people(db: Connection, team_id: int, voters: set[int]) -> list[_Person]:
    enrolled = select(members.c.person_id).filter_by(team_id=team_id)
    listed = select(
        *people.c["id", "handle", "folded", "opted_out"],
        people.c.id.in_(enrolled).label("is_member"),
    )
    everyone = voters | set(db.scalars(enrolled))
    found = [
        _Person._make(row)
        for part in chunks(everyone)
        for row in db.execute(listed.where(people.c.id.in_(part)))
    ]
    placeholders = [_Person(id_) for id_ in sorted(voters) if id_ < 0]
    return sorted(found, key=lambda row: row.folded) + placeholders


def _scenario(
    history: TeamHistory, id_: int, category: str | None, began: datetime | None
) -> Scenario:
    scenario_info = history.scenario_infos[id_]
    question = shorten(scenario_info.question, _QUESTION_CHARACTERS)
    return Scenario(
        scenario_info.ref,
        question,
        category,
        f"{began.year}-Q{(began.month + 2) // 3}" if began else "",
    )


def _idle_days(votes: Sequence[_Vote], person: Mapping[int, int]) -> Array:
    """Returns each person's days of inactivity. Undated choices count only if none is dated."""
    dated = [vote for vote in votes if vote.dated] or votes
    latest = {vote.person_id: vote.decided_at for vote in dated}
    idle = np.zeros(len(person))
    for id_, at in latest.items():
        idle[person[id_]] = (dated[-1].decided_at - at).days
    return idle


def _signals(
    db: Connection, history: TeamHistory, person: Mapping[int, int], scenario: Mapping[int, int]
) -> tuple[Array, Array]:
    """Returns `TeamRecord.leans` and `TeamRecord.reasons`.

    Only rationales count, since a signal inferred from the chosen option would reveal a vote.
    """
    given: dict[int, list[Reason]] = defaultdict(list)
    for reason in history.reasons:
        counts = reason.choice_id not in history.unpublished
        if counts and reason.person_id in person and reason.scenario_info.id in scenario:
            given[reason.person_id].append(reason)
    teammates = Teammates(history, reference_shares())
    disputed = evidence.disputed_signals(db, given)
    leans, cited = np.zeros((len(person), len(NAMES)), np.float32), []
    for id_, theirs in given.items():
        measured = measure(theirs, [], {theirs[0].scenario_info.team_id: teammates}, disputed[id_])
        for one in measured.signals:
            leans[person[id_], NAMES.index(one.signal.name)] = 0 if one.disputed else one.score
        cited += [
            (person[id_], scenario[reason.scenario_info.id], NAMES.index(name))
            for reason in measured.reasons
            for name in reason.quotes.keys() - disputed[id_]
        ]
    return leans, np.array(sorted(cited), np.int32).reshape(-1, 3)


def _citations(
    db: Connection,
    team_id: int,
    persons: Sequence[_Person],
    scenario: Mapping[int, int],
    current: bool,
) -> Array:
    by_id = {row.id: at for at, row in enumerate(persons)}
    by_handle = {row.folded: at for at, row in enumerate(persons) if row.folded}
    moved = db.execute(
        select(*choices.c["person_id", "scenario_id", "moved_by"])
        .join_from(choices, scenarios)
        .where(scenarios.c.team_id == team_id, cast(choices.c.moved_by, Text) != "[]")
        .where(true() if current else IS_PUBLISHED)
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
        if name in by_handle or name not in NOBODY
    ]
    return np.array([row for row in rows if row[0] != row[2]], np.int32).reshape(-1, 3)
