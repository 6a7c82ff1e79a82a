"""Lists a person's pending choices, each with an id that changes if its content does."""

from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, Select, func, select

from sync_hermes.access.call import Call
from sync_hermes.access.tables import teams
from sync_hermes.api import pending_choices as api
from sync_hermes.api.ledger.waiting import WaitingItem
from sync_hermes.core.ids import digest_of_texts
from sync_hermes.core.named import Named
from sync_hermes.core.quoting import quoted
from sync_hermes.core.sql import page_of
from sync_hermes.core.text import count_of, fold
from sync_hermes.people.choices.models import Answer, Scenario
from sync_hermes.people.choices.store import recorder
from sync_hermes.people.choices.tables import choices, pending_choices, scenarios
from sync_hermes.people.editions.uploads import ON_ITS_SCENARIO

_pending = pending_choices.c


class Pending(NamedTuple):
    row_id: int
    team: Named
    recorder_id: int
    scenario: Scenario  # As it will be once this is accepted.
    is_scenario_stored: bool  # Whether `scenario` is already stored exactly like this.
    answer: Answer
    shown: api.PendingChoice


def list_pending(call: Call, query: api.PendingQuery) -> api.PendingChoices:
    in_team = [teams.c.folded == fold(query.team)] if query.team else []
    listed = _listed(call, *in_team).limit(query.limit).offset(query.offset)
    return api.PendingChoices(
        choices=[_pending_of(row).shown for row in call.db.execute(listed)],
        total=count_pending(call, *in_team),
        counting=_counting(call),
    )


def find(call: Call, row_ids: list[int]) -> dict[str, Pending]:
    """Loads these pending choices of the call's person, keyed by their current public id."""
    found = map(_pending_of, call.db.execute(_listed(call, _pending.id.in_(row_ids))))
    return {one.shown.id: one for one in found}


def count_pending(call: Call, *where: ColumnElement[bool]) -> int:
    counted = select(func.count()).select_from(pending_choices.join(teams))
    return call.db.execute(counted.where(_pending.person_id == call.person.id, *where)).scalar_one()


def waiting(call: Call, limit: int, offset: int) -> tuple[list[WaitingItem], int]:
    """Lists a waiting item for each team. An agent reads these, so they quote no choice."""
    by_team = (
        select(teams.c.id, teams.c.handle, func.count().label("number"))
        .add_columns(func.max(_pending.recorded_at).label("since"))
        .join_from(pending_choices, teams)
        .where(_pending.person_id == call.person.id)
        .group_by(teams.c.id, teams.c.handle)
        .order_by(teams.c.id)
    )
    rows, total = page_of(call.db, by_team, limit, offset)
    items = [
        WaitingItem(
            id=f"choices-{row['id']}",
            kind="choices",
            team=row["handle"],
            since=row["since"],
            text=f"An admin of {quoted(row['handle'], 6)} recorded "
            f"{count_of(row['number'], 'choice')} under your name, for you to accept or decline. "
            "`sync-hermes choice accept` shows what was recorded.",
            memory_writeback=None,
        )
        for row in rows
    ]
    return items, total


def _listed(call: Call, *where: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    is_theirs = (choices.c.scenario_id == scenarios.c.id) & (choices.c.person_id == call.person.id)
    return (
        select(pending_choices, teams.c.handle.label("team"), choices.c.choice.label("replaces"))
        .add_columns(recorder(_pending.recorded_by).label("recorder"))
        .add_columns(*(scenarios.c[name].label(f"stored_{name}") for name in Scenario._fields))
        .join_from(pending_choices, teams)
        .outerjoin(scenarios, ON_ITS_SCENARIO)
        .outerjoin(choices, is_theirs)
        .where(_pending.person_id == call.person.id, *where)
        .order_by(teams.c.folded, _pending.id)
    )


def _pending_of(row: Row[*tuple[Any, ...]]) -> Pending:
    """Builds a `Pending`. If its scenario is already stored, the stored wording is used."""
    scenario, answer, stored = Scenario.of(row), Answer.of(row), None
    if row.stored_ref is not None:
        described = (row.stored_question, row.stored_context, row.stored_category)
        scenario = stored = Scenario(row.ref, *described, tuple(row.stored_options))
    if scenario.options:
        spelt = {fold(option): option for option in scenario.options}
        answer = answer._replace(choice=spelt.setdefault(fold(answer.choice), answer.choice))
        scenario = scenario._replace(options=tuple(spelt.values()))
    shown = api.PendingChoice(
        id="",
        team=row.team,
        recorded_by=row.recorder,
        scenario=row.ref,
        question=scenario.wording,
        context=scenario.context,
        options=list(scenario.options),
        replaces=row.replaces,
        **answer._asdict(),
    )
    shown.id = f"{row.id}-{digest_of_texts(shown.model_dump_json())}"
    team = Named(row.team_id, row.team)
    return Pending(row.id, team, row.recorded_by, scenario, scenario == stored, answer, shown)


def _counting(call: Call) -> list[api.Recorder]:
    by = choices.c.recorded_by
    listed = (
        select(teams.c.handle, recorder(by), func.count())
        .select_from(choices.join(scenarios).join(teams))
        .where(choices.c.person_id == call.person.id, by != call.person.id, ~choices.c.unaccepted)
        .group_by(teams.c.handle, by)
        .order_by(teams.c.handle, by)
        .limit(api.MOST_AT_ONCE)
    )
    return [
        api.Recorder(team=team, recorded_by=handle, choices=number)
        for team, handle, number in call.db.execute(listed)
    ]
