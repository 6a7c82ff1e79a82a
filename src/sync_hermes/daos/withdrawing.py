"""A vote that was changed to no single option leaves the earlier choice untrue."""

from collections.abc import Sequence

from sqlalchemy import select

from sync_hermes.access import directory
from sync_hermes.access.call import Call
from sync_hermes.choices import store
from sync_hermes.choices.models import Change
from sync_hermes.choices.operations import NewLearner
from sync_hermes.choices.tables import choices
from sync_hermes.core.sql import chunks
from sync_hermes.core.text import fold
from sync_hermes.daos.models import Vote
from sync_hermes.daos.paging import moment_of


def withdraw(call: Call, votes: Sequence[Vote], new_learner: NewLearner) -> int:
    """Removes the choices that these votes replace, and gives their number."""
    voters = directory.find_people(call, {vote.voter for vote in votes})
    asked = store.find_scenarios(call.db, call.team.id, {vote.proposal or "" for vote in votes})
    changed_at = {
        (voters[fold(vote.voter)].id, asked[vote.proposal][0]): moment_of(vote.created)
        for vote in votes
        if fold(vote.voter) in voters and vote.proposal in asked
    }
    stored = select(choices.c.id, choices.c.person_id, choices.c.scenario_id, choices.c.decided_at)
    replaced = [
        row
        for part in chunks({scenario_id for _, scenario_id in changed_at})
        for row in call.db.execute(stored.where(choices.c.scenario_id.in_(part)))
        if (at := changed_at.get((row.person_id, row.scenario_id))) and row.decided_at <= at
    ]
    for row in replaced:
        store.remove(call.db, row.id, row.scenario_id)
    if replaced:
        deleted = [(row.person_id, row.scenario_id) for row in replaced]
        earliest = min(row.decided_at for row in replaced)
        new_learner(call).learn(Change(call.team.id, deleted=deleted, earliest=earliest))
    return len(replaced)
