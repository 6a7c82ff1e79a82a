from datetime import UTC, datetime, time
from typing import Any

from sqlalchemy import ColumnElement, Select, false, func, select

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.membership import teams_run_by
from sync_hermes.access.tables import people, teams
from sync_hermes.api import audit as api
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.api.sign_ins import CONSOLE
from sync_hermes.audit.log import OK
from sync_hermes.audit.tables import audit_log as log
from sync_hermes.core.errors import Invalid, NotFound
from sync_hermes.core.spreadsheets import safe_csv
from sync_hermes.core.text import fold

_READS = [operation.name for operation in OPERATIONS if not operation.writes]


def handlers() -> list[Handler]:
    return [handles(api.LIST_AUDIT, list_audit), handles(api.EXPORT_AUDIT, export_audit)]


def list_audit(call: Call, query: api.AuditQuery) -> api.AuditEntries:
    listed = _matching(call, query).limit(query.limit + 1)
    if query.before:
        listed = listed.where(log.c.seq < query.before)
    rows = call.db.execute(listed).mappings().all()
    page = rows[: query.limit]
    return api.AuditEntries(
        entries=[api.AuditEntry(**row) for row in page],
        next=page[-1]["seq"] if len(rows) > len(page) else None,
    )


def export_audit(call: Call, query: api.AuditFilters) -> api.AuditExport:
    listed, header = _matching(call, query), list(api.AuditEntry.model_fields)
    listed = listed.with_only_columns(*(listed.selected_columns[name] for name in header))
    rows = call.db.execute(listed.limit(api.MOST_EXPORTED + 1)).all()
    kept = rows[: api.MOST_EXPORTED]
    return api.AuditExport(
        content=safe_csv(header, kept), entries=len(kept), truncated=len(rows) > len(kept)
    )


def _matching(call: Call, query: api.AuditFilters) -> Select[*tuple[Any, ...]]:
    """Newest first."""
    caller, person = people.alias(), people.alias()
    listed = (
        select(
            *log.c["seq", "id", "at", "caller_kind", "key_id", "surface", "operation", "outcome"],
            log.c.service_key_id,
            func.coalesce(caller.c.handle, log.c.caller_kind).label("caller"),
            func.coalesce(person.c.handle, teams.c.handle, log.c.object_id).label("target"),
            teams.c.handle.label("team"),
            log.c.object_id.label("object"),
        )
        .outerjoin_from(log, caller, caller.c.id == log.c.caller_id)
        .outerjoin(person, (person.c.id == log.c.person_id) & ~_own_guess(call))
        .outerjoin(teams, (teams.c.id == log.c.team_id) & ~_own_guess(call))
        .where(_visible(call))
        .order_by(log.c.seq.desc())
    )
    if query.person:
        folded = fold(query.person)
        listed = listed.where((caller.c.folded == folded) | (person.c.folded == folded))
    if query.team:
        listed = listed.where(teams.c.folded == fold(query.team))
    if query.operation:
        listed = listed.where(log.c.operation == query.operation)
    if query.outcome:
        listed = listed.where(log.c.outcome == query.outcome)
    if query.since:
        listed = listed.where(log.c.at >= datetime.combine(query.since, time.min, UTC))
    if query.until:
        listed = listed.where(log.c.at <= datetime.combine(query.until, time.max, UTC))
    if query.about_me:
        if call.caller.person is None:
            raise Invalid("No call is about the operator, who is nobody. Name a person instead.")
        listed = listed.where(log.c.person_id == call.caller.person.id)
    if not query.own_visits and call.caller.person:
        is_own = log.c.caller_id.is_not_distinct_from(call.caller.person.id)
        is_read = log.c.operation.in_(_READS) & (log.c.outcome == OK)
        listed = listed.where(~(is_own & is_read & (log.c.surface == CONSOLE)))
    return listed


def _own_guess(call: Call) -> ColumnElement[bool]:
    """Someone who was told "not found" must not learn from their log what does exist."""
    own = call.caller.person
    if own is None:
        return false()
    return (log.c.outcome == NotFound.code) & log.c.caller_id.is_not_distinct_from(own.id)


def _visible(call: Call) -> ColumnElement[bool]:
    own = call.caller.person
    if own is None:
        # A sign-in with an unknown key belongs to no tenant, and concerns the operator.
        return (log.c.tenant_id == call.caller.tenant_id) | log.c.tenant_id.is_(None)
    return (
        (log.c.caller_id == own.id)
        | (log.c.person_id == own.id)
        | log.c.team_id.in_(teams_run_by(own))
    )
