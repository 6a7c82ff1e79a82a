"""After an upgrade, recomputes everything that is derived from the choices."""

import logging
import threading
import time
from pathlib import Path

from sqlalchemy import Connection, delete, select

from sync_hermes.access.call import Call, Caller, Target
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.tables import teams, tenants
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.app.process_locks import process_lock
from sync_hermes.app.tables import learned
from sync_hermes.app.wiring import learner_with
from sync_hermes.core.clock import Clock
from sync_hermes.core.database import Database
from sync_hermes.core.errors import Unavailable
from sync_hermes.core.ids import new_id
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.named import Named
from sync_hermes.core.progress import Progress
from sync_hermes.core.sql import insert_missing
from sync_hermes.people.choices import store
from sync_hermes.people.choices.models import Change, Learner, Plan
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.interview.handlers import reread_reasons
from sync_hermes.people.precedents.learner import PrecedentLearner
from sync_hermes.people.signals.text import TextReader
from sync_hermes.people.signals.text.weights import weights_digest
from sync_hermes.teams.decisions.store import reread_decisions

# Raise it when the same choices and weights would give other reasons, profiles or forecasts.
METHOD = 4

RETRY_SECONDS = 300.0

_REPORT_SECONDS = 5
_log = logging.getLogger("sync_hermes")


def relearn_team(call: Call, learner: Learner) -> None:
    """Gives the learner all of the team's choices, as if each had just been replaced."""
    learner.study(_everything_planned(call.db, call.team.id))
    lock_tenant(call)
    learner.learn(_everything_changed(call.db, call.team.id))


class Relearning:
    def __init__(self, database: Database, home: Path, embedder: Embedder, clock: Clock) -> None:
        self._database = database
        self._home = home
        self._new_learner = learner_with(embedder)
        self._embedder = embedder
        self._reader = TextReader(embedder)
        self._clock = clock
        self._version = f"{METHOD}.{weights_digest()}"
        self._stopped = threading.Event()

    def start(self) -> None:
        """Recomputes if needed, and returns when done.

        After a failure, retries in the background.
        """
        if not self._attempt():
            threading.Thread(target=self._retry, name="relearning", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _retry(self) -> None:
        while not (self._stopped.wait(RETRY_SECONDS) or self._attempt()):
            pass

    def _attempt(self) -> bool:
        try:
            if not self._is_current():
                with process_lock(self._database, self._home):
                    if not self._is_current():  # Another replica may have done it meanwhile.
                        self._relearn()
        except Unavailable as error:
            _log.warning("Profiles stay as the last release built them, for now. %s", error)
            return False
        return True

    def _is_current(self) -> bool:
        with self._database.connect() as db:
            return bool(db.scalar(select(learned.c.version)) == self._version)

    def _relearn(self) -> None:
        """Commits after each team, so that no lock is held for long.

        If interrupted, starts over.
        """
        with self._database.connect() as db:
            listed = select(*teams.c["tenant_id", "id", "handle"]).order_by(teams.c.id)
            found = db.execute(listed.where(teams.c.id.in_(select(scenarios.c.team_id)))).all()
            for number, (tenant_id, *team) in enumerate(found, 1):
                _log.warning("Upgrading profiles, once: team %d of %d", number, len(found))
                call = self._call(db, tenant_id, Target(team=Named(*team)))
                relearn_team(call, self._new_learner(call))
                db.commit()
            for tenant_id in db.scalars(select(tenants.c.id)).all():
                call = self._call(db, tenant_id, Target())
                PrecedentLearner(self._embedder, call).refresh(reread_reasons(self._reader, call))
                db.commit()
            reread_decisions(db, self._embedder)
            db.execute(delete(learned))
            insert_missing(db, learned, [{"version": self._version}])
            db.commit()

    def _call(self, db: Connection, tenant_id: int, target: Target) -> Call:
        at, itself = self._clock(), Caller(CallerKind.SERVICE, tenant_id, "job")
        return Call(new_id(at), at, itself, db, _logged_progress(), self._clock, target)


def _everything_planned(db: Connection, team_id: int) -> Plan:
    refs = db.scalars(select(scenarios.c.ref).filter_by(team_id=team_id)).all()
    stored = store.load(db, team_id, refs)
    return Plan(
        scenarios={ref: one.scenario for ref, one in stored.items()},
        changed_scenarios=set(stored),
        writes={
            (person, ref): answer
            for ref, one in stored.items()
            for person, answer in one.answers.items()
        },
    )


def _everything_changed(db: Connection, team_id: int) -> Change:
    listed = select(*choices.c["person_id", "scenario_id", "rationale"]).join(scenarios)
    rows = db.execute(listed.where(scenarios.c.team_id == team_id))
    rationales = {(person_id, scenario_id): text for person_id, scenario_id, text in rows}
    answered = {scenario_id for _, scenario_id in rationales}
    return Change(
        team_id, rationales, replaced=list(rationales), changed_scenario_ids=answered, reread=True
    )


def _logged_progress() -> Progress:
    """Logs progress. Any command may be the first to open the store, and most show no bar."""
    reported = time.monotonic()

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal reported
        if time.monotonic() - reported >= _REPORT_SECONDS:
            reported = time.monotonic()
            _log.warning("  %s: %d of %s", stage, done, total or "?")

    return report
