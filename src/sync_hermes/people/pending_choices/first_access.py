"""When a person first gets a key or a session, makes what admins recorded for them pending.

So no key or session ever reads an unaccepted choice, and no query of choices needs a filter.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from sqlalchemy import select

from sync_hermes.access.call import Call, Handler, Target, followed_by
from sync_hermes.access.tables import teams
from sync_hermes.api.access import CREATE_KEY
from sync_hermes.api.invites import ACCEPT_INVITE, SIGN_IN_BY_INVITE
from sync_hermes.api.sign_ins import SIGN_IN
from sync_hermes.core.named import Named
from sync_hermes.core.sql import insert_missing
from sync_hermes.people.choices import pending, store
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.people.choices.models import Answer, Change, Scenario
from sync_hermes.people.choices.tables import choices, pending_choices, scenarios
from sync_hermes.people.editions import uploads
from sync_hermes.people.signals.sentences import without_withdrawn
from sync_hermes.people.signals.store import withdrawn_by

_ISSUE_CREDENTIALS = {one.name for one in (CREATE_KEY, SIGN_IN, ACCEPT_INVITE, SIGN_IN_BY_INVITE)}


def wrap_handlers(new_learner: NewLearner, handlers: list[Handler]) -> list[Handler]:
    """Wraps the handlers that issue a key or a session, so that they call `make_pending` too."""
    follow_up = partial(_make_own_pending, new_learner)
    return [
        followed_by(follow_up, one) if one.operation.name in _ISSUE_CREDENTIALS else one
        for one in handlers
    ]


def make_pending(
    call: Call, person_ids: Collection[int], *, merging: bool = False
) -> dict[Named, Change]:
    """Makes these people's unaccepted choices pending, and returns the change in each team.

    The caller must hold the tenant's lock, and run a learner on each change.
    """
    theirs = (
        select(choices, *scenarios.c[Scenario._fields], scenarios.c.team_id, teams.c.handle)
        .select_from(choices.join(scenarios).join(teams))
        .where(choices.c.person_id.in_(person_ids), choices.c.unaccepted)
        .order_by(*store.IN_ORDER)
    )
    changes: dict[Named, Change] = {}
    withdrawn, held = withdrawn_by(call.db, person_ids), []
    for row in call.db.execute(theirs).all():
        # Strip withdrawn words: withdrawals are deleted with the choice, so they would come back.
        reason = without_withdrawn(row.rationale, row.scenario_id, withdrawn[row.person_id])
        answer = Answer.of(row)._replace(rationale=reason)
        by = {"recorded_at": row.recorded_at, "recorded_by": row.recorded_by}
        held.append(pending.row_for(row.team_id, row.person_id, Scenario.of(row), answer) | by)
        uploads.remove_name(call.db, row.person_id, row.scenario_id, for_good=merging)
        store.remove(call.db, row.id, row.scenario_id)
        team = Named(row.team_id, row.handle)
        change = changes.setdefault(team, Change(team.id, earliest=row.decided_at))
        change.deleted.append((row.person_id, row.scenario_id))
    insert_missing(call.db, pending_choices, held)
    return changes


def _make_own_pending(new_learner: NewLearner, call: Call) -> None:
    for team, change in make_pending(call, [call.person.id]).items():
        new_learner(replace(call, target=Target(team=team))).learn(change)
