"""Makes each call of the matrix, and checks its answer and its audit row against the entry."""

from sync_hermes.core.schema import metadata
from tests.access.dispatch.matrix.surfaces import BY_NAME

OUTCOMES = {
    200: "ok",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    409: "conflict",
    422: "invalid",
}
CHANGED_BY_ANY_CALL = {"audit_log", "audit_head", "rate_windows"}

_ROWS_AFTER = """
    SELECT tenants.handle, people.handle, caller_kind, key_id, surface, operation, outcome
    FROM audit_log
    LEFT JOIN tenants ON tenants.id = audit_log.tenant_id
    LEFT JOIN people ON people.id = audit_log.caller_id
    WHERE seq > {}
"""
_LOGGED_KINDS = {None: "anonymous", "agent": "agent", "ledger": "agent", "human": "human"}


def faults_of(entry, fixtures, surface):
    """Yields each mismatch.

    Refused calls run first: they share objects, and must change nothing.
    """
    effects = {caller: surface.expect(entry, caller) for caller in fixtures.callers}
    effects = {caller: effect for caller, effect in effects.items() if effect}
    allowed = [c for c, effect in effects.items() if effect.logged and effect.logged[-1] == 200]
    if not effects:
        return

    arguments = fixtures.arguments_of(entry)
    before = _contents(fixtures.site)
    for caller, effect in effects.items():
        if caller not in allowed:
            yield from _faults_of_call(fixtures.site, surface, caller, entry, arguments, effect)
    if changed := [name for name, rows in _contents(fixtures.site).items() if rows != before[name]]:
        yield f"{entry.operation}: a call that should be refused changed {', '.join(changed)}"

    for caller in allowed:
        if BY_NAME[entry.operation].writes:
            arguments = fixtures.arguments_of(entry)
        yield from _faults_of_call(
            fixtures.site, surface, caller, entry, arguments, effects[caller]
        )


def _faults_of_call(site, surface, caller, entry, arguments, effect):
    if caller.key is None:
        site.clock.advance(2)  # So that failed sign-ins are never throttled.
    [(last,)] = site.sql("SELECT max(seq) FROM audit_log")
    answer = surface.call(caller, entry, arguments)
    rows = [tuple(row) for row in site.sql(_ROWS_AFTER.format(last))]

    due = [_row(caller, *effect.logged)] if effect.logged else []
    if answer != effect.answer:
        yield f"{entry.operation} {arguments} as {caller}: got {answer!r}, not {effect.answer!r}"
    elif rows != due:
        yield f"{entry.operation} {arguments} as {caller}: logged {rows}, not {due}"


def _row(caller, surface, operation, status):
    who = caller.tenant, caller.person, _LOGGED_KINDS[caller.kind], caller.key_id
    return *who, surface, operation, OUTCOMES[status]


def _contents(site):
    """Reads every table through the driver. SQLAlchemy would take a third of the matrix's time."""
    with site.service.database.connect() as db:
        driver = db.connection.driver_connection
        return {
            name: sorted(map(repr, driver.execute(f"SELECT * FROM {name}")))
            for name in metadata.tables
            if name not in CHANGED_BY_ANY_CALL
        }
