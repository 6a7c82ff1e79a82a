from collections.abc import Callable
from functools import partial

from sqlalchemy import select

from sync_hermes.access import directory
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.permissions import visible_people
from sync_hermes.access.tables import people, teams
from sync_hermes.api import choices as api
from sync_hermes.api.choice_table import refuse
from sync_hermes.choices import store
from sync_hermes.choices.models import Change, Learner
from sync_hermes.choices.recording import preview, record
from sync_hermes.choices.tables import choices, scenarios
from sync_hermes.core.errors import Invalid, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.paging import page_of
from sync_hermes.core.text import fold

NewLearner = Callable[[Call], Learner]


def handlers(new_learner: NewLearner) -> list[Handler]:
    return [
        handles(api.RECORD_CHOICES, partial(record_choices, new_learner)),
        handles(api.PREVIEW_CHOICES, preview_choices),
        handles(api.LIST_CHOICES, list_choices),
        handles(api.GET_RECENT_DECISIONS, get_recent_decisions),
        handles(api.DELETE_CHOICE, partial(delete_choice, new_learner)),
    ]


def record_choices(new_learner: NewLearner, call: Call, new: api.NewChoices) -> api.Recorded:
    learner = new_learner(call)
    recorded = record(
        call, new.team, new.choices, learner, skip_bad=new.skip_bad, reword=new.reword
    )
    return _with_malformed(recorded, new)


def preview_choices(call: Call, new: api.NewChoices) -> api.Recorded:
    foreseen = preview(call, new.team, new.choices, skip_bad=new.skip_bad, reword=new.reword)
    return _with_malformed(foreseen, new)


def _with_malformed(recorded: api.Recorded, new: api.NewChoices) -> api.Recorded:
    recorded.include(new.malformed, [])
    if not recorded.choices:
        raise refuse(recorded.skipped) if recorded.skipped else Invalid(" ".join(recorded.notes))
    return recorded


def list_choices(call: Call, query: api.ChoiceQuery) -> api.Choices:
    listed = store.newest_first().where(choices.c.person_id == call.person.id)
    if query.team:
        listed = listed.where(teams.c.folded == fold(query.team))
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.Choices(choices=[api.Choice(**row) for row in rows], total=total)


def get_recent_decisions(call: Call, query: api.RecentQuery) -> api.RecentDecisions:
    listed = store.newest_first().where(choices.c.person_id == call.person.id).limit(query.limit)
    rows = call.db.execute(listed).mappings()
    return api.RecentDecisions(decisions=[api.Choice(**row) for row in rows])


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
    deleted = [(found.id, found.scenario_id)]
    new_learner(call).learn(Change(found.team_id, deleted=deleted, earliest=shown["decided_at"]))
    return api.Choice(**shown)
