"""Handlers that import a Snapshot space, and list the imported spaces."""

from calendar import timegm
from collections import Counter
from functools import partial

from sqlalchemy import select

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.permissions import authorize_or_create_team
from sync_hermes.access.tables import teams
from sync_hermes.api import snapshot as api
from sync_hermes.api.access_rules import Role
from sync_hermes.api.choices import Recorded
from sync_hermes.api.fields import Input
from sync_hermes.api.snapshot import Skip
from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.settings import SnapshotSettings
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.people.choices.models import RecordFlags
from sync_hermes.people.choices.recording import record
from sync_hermes.people.snapshot import store
from sync_hermes.people.snapshot.hub import Hub
from sync_hermes.people.snapshot.paging import Cursor, cursor_after, moment_of, read_batch
from sync_hermes.people.snapshot.rows import convert_votes
from sync_hermes.people.snapshot.store import withdraw
from sync_hermes.people.snapshot.tables import snapshot_spaces
from sync_hermes.work.ledger import jobs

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
    """Imports one batch of votes, and saves the cursor in the same transaction."""
    if asked.since and asked.since > call.at.date():
        raise Invalid(f"--since is {asked.since}, which has not begun in UTC. Give an earlier day.")
    space, stored = asked.space, store.cursor_of(call, asked.space)
    start, afresh = _start(stored, asked)
    with Hub(settings, call.progress) as hub:
        if start.revisit is None:
            hub.check_space(space)
        batch = read_batch(hub, space, start, call.progress)
        seen = set() if afresh else store.seen_among(call, space, batch.votes)
        votes = [vote for vote in batch.votes if vote.id not in seen]
        proposals = hub.proposals(sorted({vote.proposal for vote in votes if vote.proposal}))
    found = convert_votes(votes, proposals, start.since, call.at)

    recorded = _NOTHING
    if found.rows:
        # A row can be bad only if someone has changed its scenario's options.
        flags = RecordFlags(skip_bad=True, reword=True)
        recorded = record(call, asked.team, found.rows, new_learner(call), flags)
    authorize_or_create_team(call, asked.team, Role.MEMBER)
    if store.cursor_of(call, space) != stored:
        raise Conflict(f"Another import of {space} is under way. Run this again once it is done.")
    withdrawn = withdraw(call, found.skipped_as(Skip.SPLIT, Skip.BLANK), new_learner)

    shielded = {vote.id: vote for vote in found.skipped_as(Skip.SHIELDED)}
    cursor = cursor_after(batch, shielded.values(), call.at)
    id_ = store.save(call, space, cursor, (v for v in votes if v.id not in shielded), afresh=afresh)
    call.target.object_id = str(id_)
    if batch.is_last and asked.every_minutes is not None:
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
        notes=batch.notes + recorded.notes,
        team_holds=store.team_totals(call),
        continues_at=None if batch.is_last else moment_of(cursor.second),
    )


def _start(stored: Cursor | None, asked: api.SpaceImport) -> tuple[Cursor, bool]:
    """Returns the cursor to start at, and whether this is a restart, as an earlier `since` is."""
    since = max(timegm(asked.since.timetuple()), 0) if asked.since else None
    if stored is None or asked.restart or (since is not None and since < stored.since):
        return Cursor(since or 0, since or 0), True
    cursor = stored._replace(since=since or stored.since)
    if cursor.second < cursor.since:
        cursor = cursor._replace(second=cursor.since, skip=0)
    return cursor, False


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
