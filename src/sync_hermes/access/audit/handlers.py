"""Handlers that list and export the audit log. Each caller gets only the rows they may see."""

from dataclasses import replace
from datetime import UTC, datetime, time
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select

from sync_hermes.access.audit import verification
from sync_hermes.access.audit.log import OK
from sync_hermes.access.audit.tables import audit_log as log
from sync_hermes.access.audit.tables import former_people
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.directory import find_person
from sync_hermes.access.membership import teams_run_by
from sync_hermes.access.tables import people, teams
from sync_hermes.api import audit as api
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.api.sign_ins import CONSOLE
from sync_hermes.core.csv_export import safe_csv
from sync_hermes.core.errors import Invalid, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.text import fold

_READS = [operation.name for operation in OPERATIONS if not operation.writes]


def handlers() -> list[Handler]:
    return [
        handles(api.LIST_AUDIT, list_audit),
        handles(api.EXPORT_AUDIT, export_audit),
        handles(api.GET_AUDIT_HEAD, verification.get_head),
        handles(api.VERIFY_AUDIT, verification.verify),
    ]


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


def entries_of(call: Call, person: Named) -> list[dict[str, Any]]:
    """Returns the latest entries by or about the person, as that person would see them."""
    as_them = replace(call, caller=call.caller._replace(person=person))
    listed = _matching(as_them, api.AuditFilters(person=person.handle)).limit(api.MOST_EXPORTED)
    return [dict(row) for row in call.db.execute(listed).mappings()]


def _matching(call: Call, query: api.AuditFilters) -> Select[*tuple[Any, ...]]:
    """Selects the matching entries, newest first.

    An entry shows the handles that people had at the time, even if they were merged since.
    """
    caller, person = people.alias(), people.alias()
    former_caller, former_person = former_people.alias(), former_people.alias()
    own = ids_of(call, call.caller.person)
    may_tell = ~_is_own_not_found(own)
    about = (person.c.handle, former_person.c.handle, teams.c.handle, log.c.object_id)
    listed = (
        select(
            *log.c["seq", "id", "at", "caller_kind", "key_id", "surface", "operation", "outcome"],
            log.c.service_key_id,
            func.coalesce(caller.c.handle, former_caller.c.handle, log.c.caller_kind).label(
                "caller"
            ),
            func.coalesce(*about).label("target"),
            teams.c.handle.label("team"),
            log.c.object_id.label("object"),
        )
        .outerjoin_from(log, caller, caller.c.id == log.c.caller_id)
        .outerjoin(former_caller, former_caller.c.id == log.c.caller_id)
        .outerjoin(person, (person.c.id == log.c.person_id) & may_tell)
        .outerjoin(former_person, (former_person.c.id == log.c.person_id) & may_tell)
        .outerjoin(teams, (teams.c.id == log.c.team_id) & may_tell)
        .where(_visible(call, own))
        .order_by(log.c.seq.desc())
    )
    if query.person:
        named = ids_of(call, find_person(call, query.person))
        listed = listed.where(_is_by(named) | (log.c.person_id.in_(named) & may_tell))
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
        listed = listed.where(log.c.person_id.in_(own))
    if not query.own_visits and call.caller.person:
        is_read = log.c.operation.in_(_READS) & (log.c.outcome == OK)
        listed = listed.where(~(_is_by(own) & is_read & (log.c.surface == CONSOLE)))
    return listed


def ids_of(call: Call, person: Named | None) -> list[int]:
    """Returns the person's id, and the ids of everyone who was merged into them."""
    if person is None:
        return []
    return [person.id, *call.db.scalars(select(former_people.c.id).filter_by(person_id=person.id))]


def _is_by(ids: list[int]) -> ColumnElement[bool]:
    """Matches entries made by these people. It is never NULL, so that it can be negated."""
    return log.c.caller_id.is_not(None) & log.c.caller_id.in_(ids)


def _is_own_not_found(own: list[int]) -> ColumnElement[bool]:
    """Matches the caller's own "not found" entries, whose target must stay hidden from them."""
    return (log.c.outcome == NotFound.code) & _is_by(own)


def _visible(call: Call, own: list[int]) -> ColumnElement[bool]:
    if call.caller.person is None:
        # A sign-in with an unknown key belongs to no tenant, and concerns the operator.
        return (log.c.tenant_id == call.caller.tenant_id) | log.c.tenant_id.is_(None)
    of_their_teams = log.c.team_id.in_(teams_run_by(call.caller.person))
    return _is_by(own) | log.c.person_id.in_(own) | of_their_teams
