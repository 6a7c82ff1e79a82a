"""Records each worker's capabilities and health."""

from typing import Any

from sqlalchemy import RowMapping, Select, select, update

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.tables import keys, members, people
from sync_hermes.api.ledger import work as api
from sync_hermes.core.sql import insert_missing, page_of, run_on_driver
from sync_hermes.work.ledger.capabilities import as_text, names_in
from sync_hermes.work.ledger.tables import workers


def handlers() -> list[Handler]:
    return [
        handles(api.REGISTER_WORKER, register_worker),
        handles(api.REPORT_HEALTH, report_health),
        handles(api.LIST_WORKERS, list_workers),
    ]


def capabilities_and_health(call: Call) -> tuple[str, str]:
    """Returns the calling key's capabilities and health. Registers a new key as healthy."""
    known = "SELECT capabilities, health FROM workers WHERE key_id = ?"
    for capabilities, health in run_on_driver(call.db, known, [call.caller.key_id]):
        return capabilities, health
    new = {"capabilities": "", "health": api.Health.HEALTHY, "reported_at": call.at}
    insert_missing(call.db, workers, [{"key_id": call.caller.key_id, **new}])
    return "", api.Health.HEALTHY


def register_worker(call: Call, registration: api.Registration) -> api.Worker:
    return _report(call, capabilities=as_text(registration.capabilities))


def report_health(call: Call, report: api.HealthReport) -> api.Worker:
    return _report(call, health=report.health, note=report.note)


def list_workers(call: Call, query: api.WorkerQuery) -> api.Workers:
    listed = (
        _live_workers()
        .join(members, members.c.person_id == people.c.id)
        .where(members.c.team_id == call.team.id)
        .order_by(people.c.folded, workers.c.key_id)
    )
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.Workers(workers=[_shown(row) for row in rows], total=total)


def _report(call: Call, **changes: object) -> api.Worker:
    capabilities_and_health(call)
    own = workers.c.key_id == call.caller.key_id
    call.db.execute(update(workers).where(own).values(reported_at=call.at, **changes))
    return _shown(call.db.execute(_live_workers().where(own)).mappings().one())


def _live_workers() -> Select[*tuple[Any, ...]]:
    return (
        select(workers, people.c.handle.label("person"))
        .select_from(workers.join(keys).join(people))
        .where(keys.c.revoked_at.is_(None))
    )


def _shown(row: RowMapping) -> api.Worker:
    return api.Worker(**{**row, "capabilities": names_in(row["capabilities"])})
