"""Handlers for sources: saved SQL queries from which choices are pulled."""

from typing import Any

from sqlalchemy import Row, Select, delete, select, update

from sync_hermes.access import directory, membership
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.permissions import authorize_or_create_team
from sync_hermes.access.tables import teams
from sync_hermes.api import sources as api
from sync_hermes.api.access_rules import Role
from sync_hermes.api.choice_table import refuse
from sync_hermes.api.choices import Recorded
from sync_hermes.api.fields import Input
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.sql import chunks, insert_missing, upsert
from sync_hermes.core.text import fold
from sync_hermes.people.choices import source_query
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.people.choices.models import RecordFlags
from sync_hermes.people.choices.readers import ReadOptions, read_records
from sync_hermes.people.choices.recording import record
from sync_hermes.people.choices.tables import pulled_rows, sources
from sync_hermes.work.ledger import jobs

_JOB = api.PULL_SOURCE.name

_SourceRow = Row[*tuple[Any, ...]]


def handlers(cipher: Cipher, new_learner: NewLearner) -> list[Handler]:
    return [
        handles(api.ADD_SOURCE, lambda call, new: add_source(cipher, call, new)),
        handles(api.LIST_SOURCES, list_sources),
        handles(api.PULL_SOURCE, lambda call, pull: pull_source(cipher, new_learner, call, pull)),
        handles(api.REMOVE_SOURCE, remove_source),
    ]


def add_source(cipher: Cipher, call: Call, new: api.NewSource) -> api.Source:
    # Validate a dummy row, to report a missing column here instead of at the first pull.
    read_records([(1, dict.fromkeys(source_query.columns_of(new.url, new.query), "?"))])
    authorize_or_create_team(call, new.team, Role.OWNER)
    before = call.db.execute(_sources(call).where(sources.c.folded == fold(new.name))).first()
    if before and before.team_id != call.team.id:
        _forget(call, before)
    saved = {
        "tenant_id": call.caller.tenant_id,
        "team_id": call.team.id,
        "name": new.name,
        "folded": fold(new.name),
        "encrypted_url": cipher.encrypt(new.url),
        "query": new.query,
        "date_order": new.date_order,
    }
    upsert(call.db, sources, ["tenant_id", "folded"], [saved])
    source = _find(call, new.name)
    _schedule(call, source, new.every_minutes)
    return _shown(call, source)


def list_sources(call: Call, _: Input) -> api.Sources:
    rows = call.db.execute(_sources(call).order_by(sources.c.folded))
    return api.Sources(sources=[_shown(call, row) for row in rows])


def pull_source(cipher: Cipher, new_learner: NewLearner, call: Call, pull: api.Pull) -> Recorded:
    source = _find(call, pull.name)
    its_rows = pulled_rows.c.source_id == source.id
    pulled = set(call.db.scalars(select(pulled_rows.c.fingerprint).where(its_rows)))
    call.progress("Asking the source", 0, None)
    present, new = source_query.fetch_new(
        cipher.decrypt(source.encrypted_url), source.query, pulled
    )

    options = ReadOptions(date_order=source.date_order)
    reading = read_records([(row.number, row.cells) for row in new], options)
    if reading.bad_rows and not pull.skip_bad:
        raise refuse(reading.bad_rows)
    flags = RecordFlags(skip_bad=pull.skip_bad, reword=True)
    recorded = record(call, source.team, reading.rows, new_learner(call), flags)
    recorded.include(reading.bad_rows, reading.notes)

    # A skipped row is not marked as pulled, so each pull reports it until it is fixed.
    # Nor is a former member's, so that it is taken if they come back.
    removed = directory.with_aliases(call, membership.former_members_by_handle(call))
    skipped = {bad.line for bad in recorded.skipped}
    skipped |= {row.line or 0 for row in reading.rows if fold(row.person) in removed}
    taken = [row.fingerprint for row in new if row.number not in skipped]
    insert_missing(
        call.db, pulled_rows, [{"source_id": source.id, "fingerprint": f} for f in taken]
    )
    for gone in chunks(pulled - present):
        call.db.execute(delete(pulled_rows).where(its_rows, pulled_rows.c.fingerprint.in_(gone)))
    call.db.execute(update(sources).where(sources.c.id == source.id).values(pulled_at=call.at))
    return recorded


def remove_source(call: Call, named: api.SourceName) -> api.Source:
    source = _find(call, named.name)
    _forget(call, source)
    return _shown(call, source)


def _forget(call: Call, source: _SourceRow) -> None:
    call.db.execute(delete(sources).where(sources.c.id == source.id))
    _schedule(call, source, 0)


def _schedule(call: Call, source: _SourceRow, minutes: int) -> None:
    jobs.set_schedule(call.db, source.tenant_id, _JOB, source.id, 60 * minutes, call.at)


def _sources(call: Call) -> Select[*tuple[Any, ...]]:
    return (
        select(sources, teams.c.handle.label("team"))
        .join_from(sources, teams)
        .where(sources.c.tenant_id == call.caller.tenant_id)
    )


def _find(call: Call, name: str) -> _SourceRow:
    source = call.db.execute(_sources(call).where(sources.c.folded == fold(name))).first()
    if source is None:
        raise NotFound(f"There is no source '{name}'. `sync-hermes source list` shows them.")
    call.target.team, call.target.object_id = Named(source.team_id, source.team), str(source.id)
    return source


def _shown(call: Call, row: _SourceRow) -> api.Source:
    job = jobs.latest(call.db, _JOB, row.id)
    return api.Source(
        **{name: getattr(row, name) for name in ("id", "name", "team", "query", "pulled_at")},
        every_minutes=jobs.interval_of(call.db, _JOB, row.id) // 60,
        last_job=job and f"{job.name} {job.state}: {job.detail}".rstrip(": "),
    )
