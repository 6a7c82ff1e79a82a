"""Handlers that record, preview, list and delete choices."""

from collections.abc import Callable, Sequence
from functools import partial

from sqlalchemy import select

from sync_hermes.access import directory
from sync_hermes.access.call import Call, Handler, followed_by, handles
from sync_hermes.access.permissions import visible_people
from sync_hermes.access.tables import people, teams
from sync_hermes.api import choices as api
from sync_hermes.api.choice_table import refuse
from sync_hermes.core.errors import Invalid, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.sql import page_of
from sync_hermes.core.text import fold
from sync_hermes.people.choices import store
from sync_hermes.people.choices.exclusions import note_deletion
from sync_hermes.people.choices.models import Change, Learner, RecordFlags
from sync_hermes.people.choices.recording import preview, record
from sync_hermes.people.choices.tables import choices, scenarios

NewLearner = Callable[[Call], Learner]
HideWithdrawn = Callable[[Call, Sequence[api.Choice]], None]


def handlers(
    new_learner: NewLearner, hide_withdrawn: HideWithdrawn, drop_answers: Callable[[Call], None]
) -> list[Handler]:
    """`drop_answers` deletes a person's stored replies, which may quote a deleted choice."""
    return [
        handles(api.RECORD_CHOICES, partial(record_choices, new_learner)),
        handles(api.PREVIEW_CHOICES, preview_choices),
        handles(api.LIST_CHOICES, partial(list_choices, hide_withdrawn)),
        handles(api.GET_RECENT_DECISIONS, partial(get_recent_decisions, hide_withdrawn)),
        followed_by(drop_answers, handles(api.DELETE_CHOICE, partial(delete_choice, new_learner))),
    ]


def record_choices(new_learner: NewLearner, call: Call, new: api.NewChoices) -> api.Recorded:
    recorded = record(call, new.team, new.choices, new_learner(call), _flags_of(call, new))
    return _with_malformed(recorded, new)


def preview_choices(call: Call, new: api.NewChoices) -> api.Recorded:
    previewed = preview(call, new.team, new.choices, _flags_of(call, new))
    return _with_malformed(previewed, new)


def _flags_of(call: Call, new: api.NewChoices) -> RecordFlags:
    is_by_hand = call.caller.person is not None and len(new.choices) == 1
    on_purpose = is_by_hand if new.even_if_deleted is None else new.even_if_deleted
    return RecordFlags(new.skip_bad, new.reword, on_purpose, new.names, new.check_names)


def _with_malformed(recorded: api.Recorded, new: api.NewChoices) -> api.Recorded:
    recorded.include(new.malformed, [])
    if not recorded.choices:
        if recorded.skipped:
            raise refuse(recorded.skipped, good=0)
        raise Invalid(" ".join(recorded.notes))
    return recorded


def list_choices(hide_withdrawn: HideWithdrawn, call: Call, query: api.ChoiceQuery) -> api.Choices:
    listed = store.newest_first().where(choices.c.person_id == call.person.id)
    if query.team:
        listed = listed.where(teams.c.folded == fold(query.team))
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    found = [api.Choice(**row) for row in rows]
    if call.caller.is_an_agent:
        hide_withdrawn(call, found)
    return api.Choices(choices=found, total=total)


def get_recent_decisions(
    hide_withdrawn: HideWithdrawn, call: Call, query: api.RecentQuery
) -> api.RecentDecisions:
    listed = store.newest_first().where(choices.c.person_id == call.person.id).limit(query.limit)
    found = [api.Choice(**row) for row in call.db.execute(listed).mappings()]
    # This is an MCP tool, so an agent reads the reply whatever kind of key is used.
    hide_withdrawn(call, found)
    return api.RecentDecisions(decisions=found)


def delete_choice(new_learner: NewLearner, call: Call, named: api.ChoiceId) -> api.Choice:
    directory.lock_tenant(call)
    found = call.db.execute(
        select(people.c.id, people.c.handle, choices.c.scenario_id, scenarios.c.team_id)
        .select_from(choices.join(people).join(scenarios))
        .where(choices.c.id == named.id)
        .where(visible_people(call))
    ).first()
    if found is None:
        raise NotFound(f"You have no choice {named.id}. `sync-hermes choice list` shows the ids.")
    call.target.person, call.target.object_id = Named(found.id, found.handle), str(named.id)

    shown = call.db.execute(store.newest_first().where(choices.c.id == named.id)).mappings().one()
    store.remove(call.db, named.id, found.scenario_id)
    note_deletion(call, found.team_id, shown["scenario"], shown["decided_at"])
    deleted = [(found.id, found.scenario_id)]
    new_learner(call).learn(Change(found.team_id, deleted=deleted, earliest=shown["decided_at"]))
    return api.Choice(**shown)
