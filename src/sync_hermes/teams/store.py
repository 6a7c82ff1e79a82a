"""Views are computed once for each revision of a team, and kept."""

from collections.abc import Callable

from pydantic import BaseModel
from sqlalchemy import delete, select

from sync_hermes.access import membership
from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.tables import teams
from sync_hermes.api.team_views import Alignment, FaultLines
from sync_hermes.choices.models import Change, Plan
from sync_hermes.core.sql import upsert
from sync_hermes.teams.alignment import alignment_of
from sync_hermes.teams.alignment_map import StoredMap, map_of
from sync_hermes.teams.fault_lines import fault_lines_of
from sync_hermes.teams.loading import load_record
from sync_hermes.teams.record import Record
from sync_hermes.teams.scope import Scope
from sync_hermes.teams.tables import team_views

# An import of so many choices computes the views at once. Else the next to ask for one does.
_LARGE_IMPORT = 1_000


class StoredFaultLines(BaseModel):
    view: FaultLines
    camp_of: list[int]  # By person. Each of them is told only their own.


class Views:
    """Lasts for one call. It computes with no lock held, and `save` keeps what is still true."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._revision = self._current_revision()
        self._computed: dict[str, bytes] = {}
        packed = self._kept("record", lambda: load_record(call.db, call.team.id).packed())
        self.whole = Scope.whole(call.team.handle, Record.unpacked(packed))

    def alignment(self, scope: Scope) -> Alignment:
        body = self._kept(f"alignment {scope.part.key}", lambda: _json(alignment_of(scope)))
        return Alignment.model_validate_json(body)

    def fault_lines(self, scope: Scope) -> StoredFaultLines:
        def computed() -> bytes:
            view, camps = fault_lines_of(scope)
            return _json(StoredFaultLines(view=view, camp_of=camps.of_person.tolist()))

        body = self._kept(f"fault lines {scope.part.key}", computed)
        return StoredFaultLines.model_validate_json(body)

    def alignment_map(self, scope: Scope) -> StoredMap:
        def computed() -> bytes:
            return _json(map_of(scope, lambda: self.fault_lines(scope).camp_of))

        return StoredMap.model_validate_json(self._kept(f"map {scope.part.key}", computed))

    def save(self) -> None:
        if not self._computed:
            return
        lock_tenant(self._call)
        if self._current_revision() == self._revision:
            whose = {"team_id": self._call.team.id, "revision": self._revision}
            rows = [{**whose, "name": name, "body": body} for name, body in self._computed.items()]
            upsert(self._call.db, team_views, ["team_id", "name"], rows)

    def _kept(self, name: str, compute: Callable[[], bytes]) -> bytes:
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
        """The views read no text of their own."""

    def learn(self, change: Change) -> None:
        call = self._call
        if not (change.pairs or change.changed_scenario_ids):
            return
        membership.revise(call, [change.team_id])
        call.db.execute(delete(team_views).filter_by(team_id=change.team_id))
        if len(change.pairs) >= _LARGE_IMPORT:
            call.progress("Computing the team's views", 0, None)
            views = Views(call)
            views.alignment(views.whole)
            views.fault_lines(views.whole)
            views.alignment_map(views.whole)
            views.save()


def _json(model: BaseModel) -> bytes:
    return model.model_dump_json().encode()
