"""The audit log, as far as the viewer may see it."""

from sync_hermes.api.audit import EXPORT_AUDIT, LIST_AUDIT
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.core.errors import TooLarge
from sync_hermes.surfaces.console.page import Download, Page, Values, Visit

_FILTERS = ("person", "team", "operation", "outcome", "since", "until", "about_me")


def _filters(visit: Visit) -> Values:
    """Hides the viewer's own page visits unless asked for, since they would bury the rest."""
    return visit.asked(*_FILTERS) | {"own_visits": "own_visits" in visit.query}


def _load(visit: Visit) -> Values:
    return {
        "log": visit.call(LIST_AUDIT, **_filters(visit), **visit.asked("before"), limit=50),
        "operations": sorted(operation.name for operation in OPERATIONS),
    }


def _export(visit: Visit) -> Download:
    export = visit.call(EXPORT_AUDIT, **_filters(visit))
    if export.truncated:  # A CSV file has no way to say that it is incomplete.
        raise TooLarge(f"An export holds up to {export.entries:,} entries. Narrow the dates.")
    return Download("audit.csv", export.content, "text/csv")


PAGES = (Page("/audit", "audit", _load), Page("/audit/export", None, _export))
