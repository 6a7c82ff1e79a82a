"""Handlers with which a person accepts or declines pending choices."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial

from sync_hermes.access.call import Call, Handler, Target, handles
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api import pending_choices as api
from sync_hermes.core.errors import Conflict
from sync_hermes.core.named import Named
from sync_hermes.core.sql import insert_missing
from sync_hermes.core.text import count_of, fold
from sync_hermes.people.choices import pending, store
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.people.choices.models import Change, Plan
from sync_hermes.people.choices.tables import settled_choices
from sync_hermes.people.pending_choices import listing
from sync_hermes.people.pending_choices.listing import Pending

_ROW_ID = re.compile(r"[0-9]{1,18}(?=-)")


def handlers(new_learner: NewLearner) -> list[Handler]:
    return [
        handles(api.LIST_PENDING_CHOICES, listing.list_pending),
        handles(api.ACCEPT_CHOICES, partial(accept_choices, new_learner)),
        handles(api.DECLINE_CHOICES, partial(decline_choices, new_learner)),
    ]


def accept_choices(new_learner: NewLearner, call: Call, named: api.PendingIds) -> api.Settled:
    who, by_team = fold(call.person.handle), defaultdict[Named, list[Pending]](list)
    for one in _as_shown(call, named):
        by_team[one.team].append(one)
    calls = {team: _in_team(call, team) for team in by_team}
    learners = {team: new_learner(there) for team, there in calls.items()}
    for team, theirs in by_team.items():
        learners[team].study(_plan_of(who, theirs))

    settled = _settle(call, named)
    for team, there in calls.items():
        theirs = [one for one in settled if one.team == team]
        plan = _plan_of(who, theirs)
        present = store.load(call.db, team.id, plan.scenarios).values()
        replaced = [one.answers[who] for one in present if who in one.answers]
        plan.earliest = min(one.decided_at for one in (*replaced, *plan.writes.values()))
        recorders = {(who, one.scenario.ref): one.recorder_id for one in theirs}
        learners[team].learn(store.write(there, plan, {who: call.person}, recorders))
    return api.Settled(choices=len(settled), still_pending=listing.count_pending(call))


def decline_choices(new_learner: NewLearner, call: Call, named: api.PendingIds) -> api.Settled:
    settled = _settle(call, named)
    # Let the learners remove the declined rows from the published totals.
    for team in dict.fromkeys(one.team for one in settled):
        new_learner(_in_team(call, team)).learn(Change(team.id))
    return api.Settled(choices=len(settled), still_pending=listing.count_pending(call))


def _in_team(call: Call, team: Named) -> Call:
    return replace(call, target=Target(team=team, person=call.person))


def _settle(call: Call, named: api.PendingIds) -> list[Pending]:
    lock_tenant(call)
    found = _as_shown(call, named)
    pending.remove(call.db, [one.row_id for one in found])
    rows = [
        {"person_id": call.person.id, "team_id": one.team.id}
        | {"digest": pending.digest(one.scenario.ref, one.answer)}
        for one in found
    ]
    insert_missing(call.db, settled_choices, rows)
    return found


def _as_shown(call: Call, named: api.PendingIds) -> list[Pending]:
    ids = set(named.ids)
    found = listing.find(call, [int(start[0]) for id_ in ids if (start := _ROW_ID.match(id_))])
    if gone := ids - found.keys():
        raise Conflict(
            f"Nothing was changed: {count_of(len(gone), 'choice')} of these changed since you "
            "looked, or no longer waits. Look at what is pending now."
        )
    return list(found.values())


def _plan_of(who: str, accepted: list[Pending]) -> Plan:
    return Plan(
        scenarios={one.scenario.ref: one.scenario for one in accepted},
        changed_scenarios={one.scenario.ref for one in accepted if not one.is_scenario_stored},
        writes={(who, one.scenario.ref): one.answer for one in accepted},
        replaced=[(who, one.scenario.ref) for one in accepted if one.shown.replaces is not None],
    )
