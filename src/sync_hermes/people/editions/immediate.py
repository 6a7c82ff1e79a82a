"""Publishes imports, uploads and answers to questions at once, since their writer knows them."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, tuple_

from sync_hermes.access.call import Call
from sync_hermes.core.sql import chunks
from sync_hermes.people.choices.models import Change, Pair
from sync_hermes.people.choices.own_answers import is_asked
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.editions import batches, quorum, store, uploads, votes
from sync_hermes.people.editions.store import IS_UNNAMED, published
from sync_hermes.people.editions.tables import published_votes
from sync_hermes.people.editions.votes import Choice, Vote, copy_of


class _Scenario(NamedTuple):
    ref: str
    choices: list[Choice]
    pending: list[Choice]
    published: dict[int, Vote]  # By person.


def publish(call: Call, change: Change, touched: set[int]) -> None:
    caller, written, repeated = call.caller.person, change.rationales, set(change.repeated)
    new: list[Vote] = []
    followed = set()  # Scenarios in which the caller's deletions and edits are published too.
    for id_, scenario in _load(call.db, touched).items():
        if _is_question(scenario):
            current = [copy_of(one, batches.ASKED) for one in scenario.choices]
            followed.add(id_)
        elif caller is None:
            current = [
                copy_of(one, batches.IMPORTED)
                for one in scenario.choices
                if (one.person_id, id_) in repeated
                or ((one.person_id, id_) in written and one.recorded_by is None)
            ]
            followed.add(id_)
        elif admin_id := _uploader(caller.id, scenario):
            current = uploads.votes_of(
                admin_id, scenario.choices, scenario.pending, scenario.published
            )
            if admin_id == caller.id:
                followed.add(id_)
        else:
            continue
        new += [vote for vote in current if vote != scenario.published.get(vote.person_id)]
    removed = _remove(call.db, [pair for pair in change.deleted if pair[1] in followed])
    votes.save(call.db, new)

    change.redescribed |= {vote.scenario_id for vote in new} | removed
    change.redescribed |= followed & change.changed_scenario_ids
    change.published |= {(vote.person_id, vote.scenario_id) for vote in new} - written.keys()
    if not change.redescribed:
        return
    answered = {vote.person_id for vote in new if vote.batch == batches.ASKED}
    if caller is None or (answered and len(answered) >= quorum.size(call.db, change.team_id)):
        store.advance(call, change.team_id)
    else:
        store.redate(call, change.team_id)


def _is_question(scenario: _Scenario) -> bool:
    """Whether the scenario is a team question. Its ref is no proof: an import can have one."""
    if scenario.published:
        return any(vote.batch == batches.ASKED for vote in scenario.published.values())
    return is_asked(scenario.ref) and any(one.recorded_by for one in scenario.choices)


def _uploader(caller_id: int, scenario: _Scenario) -> int | None:
    """Returns the admin who uploaded the scenario, if that is the caller or the caller's recorder.

    Returns None if votes from anyone else are published there. An admin could work those votes out
    by adding rows for made-up people beside them.
    """
    if scenario.published:
        admins = {batches.uploader_of(vote.batch) for vote in scenario.published.values()}
        if len(admins) > 1:
            return None
    else:
        rows = (*scenario.choices, *scenario.pending)
        admins = {one.recorded_by for one in rows if one.recorded_by != one.person_id}
    own_recorder = [one.recorded_by for one in scenario.choices if one.person_id == caller_id]
    return next((id_ for id_ in (caller_id, *own_recorder) if id_ in admins), None)


def _load(db: Connection, ids: Collection[int]) -> dict[int, _Scenario]:
    found: dict[int, _Scenario] = {}
    for part in chunks(ids, 500):
        named = select(*scenarios.c["id", "ref"]).where(scenarios.c.id.in_(part))
        found |= {id_: _Scenario(ref, [], [], {}) for id_, ref in db.execute(named)}
        for one in votes.choices_where(db, choices.c.scenario_id.in_(part)):
            found[one.scenario_id].choices.append(one)
        for one in uploads.pending_on(db, part):
            found[one.scenario_id].pending.append(one)
        for vote in votes.on_scenarios(db, part):
            found[vote.scenario_id].published[vote.person_id] = vote
    return found


def _remove(db: Connection, pairs: list[Pair]) -> set[int]:
    """Unpublishes these votes, except unnamed ones, and returns the scenarios that lost any."""
    removal = delete(published_votes).where(~IS_UNNAMED).returning(published.scenario_id)
    pair = tuple_(published.person_id, published.scenario_id)
    return {
        scenario_id
        for part in chunks(pairs, 500)
        for scenario_id in db.scalars(removal.where(pair.in_(part)))
    }
