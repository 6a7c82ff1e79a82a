"""Remembers digests of erased people's handles, so that imports can leave those people out."""

from collections.abc import Collection, Mapping

from sqlalchemy import delete, select

from sync_hermes.access.call import Call
from sync_hermes.access.tables import erasures, team_erasures, teams
from sync_hermes.core.ids import sha256_of_text
from sync_hermes.core.sql import insert_missing
from sync_hermes.core.text import fold


def record(call: Call, handles: Collection[str]) -> None:
    rows = [{"tenant_id": call.caller.tenant_id, "digest": _digest(one)} for one in handles]
    insert_missing(call.db, erasures, rows)


def record_in_teams(call: Call, handles: Mapping[int, Collection[str]]) -> None:
    """Records handles that are erased in one team only. `handles` is keyed by team id."""
    rows = [{"team_id": id_, "digest": _digest(one)} for id_ in handles for one in handles[id_]]
    insert_missing(call.db, team_erasures, rows)


def find_erased(call: Call, names: Collection[str]) -> set[str]:
    """Returns those of `names` that were erased in the tenant, or in the call's team."""
    held = select(erasures.c.digest).filter_by(tenant_id=call.caller.tenant_id)
    digests = set(call.db.scalars(held))
    if team := call.target.team:
        digests.update(call.db.scalars(select(team_erasures.c.digest).filter_by(team_id=team.id)))
    return {name for name in names if _digest(name) in digests} if digests else set()


def readmit(call: Call, handle: str) -> bool:
    """Lets imports use an erased handle again. Returns whether it had been erased."""
    that = delete(erasures).filter_by(tenant_id=call.caller.tenant_id, digest=_digest(handle))
    ours = team_erasures.c.team_id.in_(
        select(teams.c.id).filter_by(tenant_id=call.caller.tenant_id)
    )
    those = delete(team_erasures).filter_by(digest=_digest(handle)).where(ours)
    return bool(call.db.execute(that).rowcount + call.db.execute(those).rowcount)


def _digest(handle: str) -> str:
    """Hashes a handle, ignoring a leading @, since a choice may cite `name` as `@name`."""
    return sha256_of_text(f"erased:{fold(handle).lstrip('@')}")
