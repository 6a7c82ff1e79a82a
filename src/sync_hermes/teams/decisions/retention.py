"""Stores each team's retention period, and deletes transcripts that are past it."""

from datetime import timedelta

from pydantic import TypeAdapter
from sqlalchemy import select, update

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api import captures as api
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import NotFound
from sync_hermes.core.sql import upsert
from sync_hermes.teams.decisions.models import Utterance
from sync_hermes.teams.decisions.tables import captures, meeting_settings, meetings
from sync_hermes.teams.decisions.transcripts import turns
from sync_hermes.work.ledger import jobs

JOB = "expire_transcripts"
UTTERANCES = TypeAdapter(list[Utterance])

_DEFAULT_DAYS = 30
_TO_FINISH = timedelta(days=1)  # The least time that an unfinished capture keeps its transcript.
_SWEEP_SECONDS = 6 * 3_600


def days_kept(call: Call) -> int:
    days = call.db.scalar(select(meeting_settings.c.keep_days).filter_by(team_id=call.team.id))
    return _DEFAULT_DAYS if days is None else int(days)


def sweep_and_schedule(call: Call) -> None:
    """Deletes expired transcripts now, in case no service runs, and schedules regular sweeps."""
    _sweep(call)
    if not jobs.interval_of(call.db, JOB, call.team.id):
        first = call.at + timedelta(seconds=_SWEEP_SECONDS)
        jobs.set_schedule(call.db, call.caller.tenant_id, JOB, call.team.id, _SWEEP_SECONDS, first)


def set_retention(call: Call, new: api.NewRetention) -> api.Retention:
    lock_tenant(call)
    if new.days is not None:
        upsert(
            call.db,
            meeting_settings,
            ["team_id"],
            [{"team_id": call.team.id, "keep_days": new.days}],
        )
    deleted = _sweep(call)
    held = (
        select(table.c.id).filter_by(team_id=call.team.id).where(column.is_not(None)).limit(1)
        for table, column in (
            (meetings, meetings.c.encrypted_transcript),
            (captures, captures.c.encrypted_work),
        )
    )
    if not any(map(call.db.scalar, held)):
        jobs.set_schedule(call.db, call.caller.tenant_id, JOB, call.team.id, 0, call.at)
    return api.Retention(team=call.team.handle, days=days_kept(call), deleted=deleted)


def get_transcript(cipher: Cipher, call: Call, named: api.CaptureId) -> api.MeetingTranscript:
    listed = select(meetings).filter_by(id=named.id, team_id=call.team.id)
    unexpired = meetings.c.captured_at > call.at - timedelta(days_kept(call))
    meeting = call.db.execute(listed.where(unexpired)).first()
    if not (meeting and meeting.encrypted_transcript):
        raise NotFound(f"No transcript of meeting {named.id} is kept.")
    call.target.object_id = str(named.id)
    said = turns(UTTERANCES.validate_json(cipher.decrypt(meeting.encrypted_transcript)))
    return api.MeetingTranscript(
        title=meeting.title,
        held_on=meeting.held_on,
        turns=[api.Turn(speaker=one.speaker, text=one.text, line=one.line) for one in said],
    )


def _sweep(call: Call) -> int:
    kept = timedelta(days_kept(call))
    unfinished = (
        update(captures)
        .filter_by(team_id=call.team.id)
        .where(
            captures.c.encrypted_work.is_not(None),
            captures.c.started_at <= call.at - max(kept, _TO_FINISH),
        )
    )
    expired = "Its transcript is no longer kept. Hand it in again."
    call.db.execute(
        unfinished.values(
            encrypted_work=None, given_up=True, error=expired, steps=captures.c.steps + 1
        )
    )
    old = (
        update(meetings)
        .filter_by(team_id=call.team.id)
        .where(
            meetings.c.encrypted_transcript.is_not(None), meetings.c.captured_at <= call.at - kept
        )
    )
    return call.db.execute(old.values(encrypted_transcript=None)).rowcount
