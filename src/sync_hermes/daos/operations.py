from calendar import timegm
from collections import Counter
from functools import partial

from sqlalchemy import select

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.permissions import enter_or_found_team
from sync_hermes.access.tables import teams
from sync_hermes.api import daos as api
from sync_hermes.api.choices import Recorded
from sync_hermes.api.daos import Skip
from sync_hermes.api.fields import Input
from sync_hermes.api.rules import Role
from sync_hermes.choices.operations import NewLearner
from sync_hermes.choices.recording import record
from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.settings import SnapshotSettings
from sync_hermes.daos import store
from sync_hermes.daos.hub import Hub
from sync_hermes.daos.paging import Place, moment_of, place_after, read_on
from sync_hermes.daos.rows import sort_votes
from sync_hermes.daos.tables import snapshot_spaces
from sync_hermes.daos.withdrawing import withdraw
from sync_hermes.ledger import jobs

_JOB = api.IMPORT_SPACE.name
_NOTHING = Recorded(
    choices=0, people=0, scenarios=0, added=0, updated=0, unchanged=0, skipped=[], notes=[]
)


def handlers(settings: SnapshotSettings, new_learner: NewLearner) -> list[Handler]:
    return [
        handles(api.IMPORT_SPACE, partial(import_space, settings, new_learner)),
        handles(api.LIST_SPACES, list_spaces),
    ]


def import_space(
    settings: SnapshotSettings, new_learner: NewLearner, call: Call, asked: api.SpaceImport
) -> api.Imported:
    """One step. The votes, and the place after them, are saved together."""
    if asked.since and asked.since > call.at.date():
        raise Invalid(f"--since is {asked.since}, which has not begun in UTC. Give an earlier day.")
    space, stored = asked.space, store.place_of(call, asked.space)
    start, afresh = _start(stored, asked)
    with Hub(settings, call.progress) as hub:
        if start.revisit is None:
            hub.check_space(space)
        stretch = read_on(hub, space, start, call.progress)
        seen = set() if afresh else store.seen_among(call, space, stretch.votes)
        votes = [vote for vote in stretch.votes if vote.id not in seen]
        proposals = hub.proposals(sorted({vote.proposal for vote in votes if vote.proposal}))
    found = sort_votes(votes, proposals, start.since, call.at)

    recorded = _NOTHING
    if found.rows:
        # Bad rows can only be votes on a scenario to which someone has given other options.
        recorded = record(
            call, asked.team, found.rows, new_learner(call), skip_bad=True, reword=True
        )
    enter_or_found_team(call, asked.team, Role.MEMBER)
    if store.place_of(call, space) != stored:
        raise Conflict(f"Another import of {space} is under way. Run this again once it is done.")
    withdrawn = withdraw(call, found.left_as(Skip.SPLIT, Skip.BLANK), new_learner)

    shielded = {vote.id: vote for vote in found.left_as(Skip.SHIELDED)}
    place = place_after(stretch, shielded.values(), call.at)
    id_ = store.save(call, space, place, (v for v in votes if v.id not in shielded), afresh=afresh)
    call.target.object_id = str(id_)
    if stretch.is_last and asked.every_minutes is not None:
        jobs.set_schedule(
            call.db, call.caller.tenant_id, _JOB, id_, 60 * asked.every_minutes, call.at
        )

    skipped = Counter({cause: len(left) for cause, left in found.skipped.items()})
    skipped += Counter({Skip.INVALID: len(recorded.skipped)})
    return api.Imported(
        space=space,
        team=call.team.handle,
        votes=len(votes),
        added=recorded.added,
        updated=recorded.updated,
        unchanged=recorded.unchanged,
        first_preferences=found.first_preferences,
        withdrawn=withdrawn,
        skipped=skipped,
        notes=stretch.notes + recorded.notes,
        team_holds=store.holdings(call),
        continues_at=None if stretch.is_last else moment_of(place.second),
    )


def _start(stored: Place | None, asked: api.SpaceImport) -> tuple[Place, bool]:
    """Where to begin, and whether that is afresh, as it is for an earlier day than before."""
    since = max(timegm(asked.since.timetuple()), 0) if asked.since else None
    if stored is None or asked.restart or (since is not None and since < stored.since):
        return Place(since or 0, since or 0), True
    place = stored._replace(since=since or stored.since)
    if place.second < place.since:
        place = place._replace(second=place.since, skip=0)
    return place, False


def list_spaces(call: Call, _: Input) -> api.Spaces:
    rows = call.db.execute(
        select(snapshot_spaces, teams.c.handle.label("team"))
        .join_from(snapshot_spaces, teams)
        .where(teams.c.tenant_id == call.caller.tenant_id)
        .order_by(snapshot_spaces.c.space, teams.c.folded)
    )
    spaces = []
    for row in rows.all():
        job = jobs.latest(call.db, _JOB, row.id)
        spaces.append(
            api.Space(
                **{name: getattr(row, name) for name in ("id", "space", "team", "imported_at")},
                since=moment_of(row.since).date() if row.since else None,
                finished=row.revisit is None,
                every_minutes=jobs.interval_of(call.db, _JOB, row.id) // 60,
                last_job=job and f"{job.name} {job.state}: {job.detail}".rstrip(": "),
            )
        )
    return api.Spaces(spaces=spaces)
