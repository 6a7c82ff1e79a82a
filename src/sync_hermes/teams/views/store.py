"""Caches each view in the database until the team's revision changes."""

import hashlib
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, delete, exists, func, select

from sync_hermes.access import membership
from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.tables import teams
from sync_hermes.api.team_views import Alignment, FaultLines
from sync_hermes.core.sql import chunks, insert_missing, upsert
from sync_hermes.people.choices.models import Change, Plan
from sync_hermes.people.choices.tables import scenarios
from sync_hermes.people.editions.store import may_see_current, published
from sync_hermes.people.editions.tables import published_scenarios
from sync_hermes.people.signals.tables import scenario_readings
from sync_hermes.teams.views.alignment import alignment_of
from sync_hermes.teams.views.alignment_map import StoredMap, map_of
from sync_hermes.teams.views.fault_lines import fault_lines_of
from sync_hermes.teams.views.loading import load_record
from sync_hermes.teams.views.record import TeamRecord
from sync_hermes.teams.views.scope import Scope
from sync_hermes.teams.views.tables import team_views

# An import this large computes the views at once. After a smaller one, the next request does.
_LARGE_IMPORT = 1_000


class StoredFaultLines(BaseModel):
    view: FaultLines
    camp_of: list[int]  # Each person's camp. A viewer is told only their own.


class Views:
    """The views for one call. Computes without a lock; `save` caches unless the team changed."""

    def __init__(self, call: Call, *, current: bool) -> None:
        self._call = call
        self._revision = self._current_revision()
        self._computed: dict[str, bytes] = {}
        packed = self._cached(
            "current record" if current else "published record",
            lambda: load_record(call.db, call.team.id, current=current).packed(),
        )
        # Cached by content, so the current and published records share views when they are equal.
        self._digest = hashlib.sha256(packed).hexdigest()
        self.whole = Scope.whole(call.team.handle, TeamRecord.unpacked(packed))

    def alignment(self, scope: Scope) -> Alignment:
        body = self._cached(
            f"{self._digest} alignment {scope.part.key}", lambda: _json(alignment_of(scope))
        )
        return Alignment.model_validate_json(body)

    def fault_lines(self, scope: Scope) -> StoredFaultLines:
        def computed() -> bytes:
            view, camps = fault_lines_of(scope)
            return _json(StoredFaultLines(view=view, camp_of=camps.of_person.tolist()))

        body = self._cached(f"{self._digest} fault lines {scope.part.key}", computed)
        return StoredFaultLines.model_validate_json(body)

    def alignment_map(self, scope: Scope) -> StoredMap:
        def computed() -> bytes:
            return _json(map_of(scope, lambda: self.fault_lines(scope).camp_of))

        return StoredMap.model_validate_json(
            self._cached(f"{self._digest} map {scope.part.key}", computed)
        )

    def save(self) -> None:
        if not self._computed:
            return
        lock_tenant(self._call)
        if self._current_revision() == self._revision:
            whose = {"team_id": self._call.team.id, "revision": self._revision}
            rows = [{**whose, "name": name, "body": body} for name, body in self._computed.items()]
            upsert(self._call.db, team_views, ["team_id", "name"], rows)

    def _cached(self, name: str, compute: Callable[[], bytes]) -> bytes:
        if name in self._computed:
            return self._computed[name]
        which = {"team_id": self._call.team.id, "name": name, "revision": self._revision}
        body: bytes | None = self._call.db.scalar(select(team_views.c.body).filter_by(**which))
        if body is None:
            body = self._computed[name] = compute()
        return body

    def _current_revision(self) -> int:
        current = select(teams.c.revision).filter_by(id=self._call.team.id)
        return int(self._call.db.execute(current).scalar_one())


class ViewLearner:
    def __init__(self, call: Call) -> None:
        self._call = call

    def study(self, plan: Plan) -> None:
        """Does nothing, since the views need no text analysis ahead of the lock."""

    def learn(self, change: Change) -> None:
        call = self._call
        if not (change.pairs or change.changed_scenario_ids or change.published):
            return
        _freeze_filters(call.db, change)
        membership.invalidate_views(call, [change.team_id])
        call.db.execute(delete(team_views).filter_by(team_id=change.team_id))
        if len(change.pairs) >= _LARGE_IMPORT:
            call.progress("Computing the team's views", 0, None)
            views = Views(call, current=may_see_current(call))
            views.alignment(views.whole)
            views.fault_lines(views.whole)
            views.alignment_map(views.whole)
            views.save()


def _freeze_filters(db: Connection, change: Change) -> None:
    """Freezes each scenario's category, date and options as they were when first published."""
    dates = select(func.min(published.decided_at)).where(
        published.scenario_id == scenarios.c.id, published.dated
    )
    listed = select(
        scenarios.c.id.label("scenario_id"),
        func.coalesce(scenarios.c.category, scenario_readings.c.category).label("category"),
        dates.scalar_subquery().label("began"),
        scenarios.c.options,
    ).join_from(scenarios, scenario_readings)
    is_published = exists().where(published.scenario_id == scenarios.c.id)

    def described(ids: set[int]) -> list[dict[str, Any]]:
        parts = (listed.where(scenarios.c.id.in_(part), is_published) for part in chunks(ids))
        return [dict(row) for part in parts for row in db.execute(part).mappings()]

    upsert(db, published_scenarios, ["scenario_id"], described(change.redescribed))
    insert_missing(db, published_scenarios, described({id_ for _, id_ in change.published}))


def _json(model: BaseModel) -> bytes:
    return model.model_dump_json().encode()
