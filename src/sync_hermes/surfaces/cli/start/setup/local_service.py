"""Finds out how the local service is running, and starts it for `setup`."""

from sync_hermes.core.settings import Settings
from sync_hermes.core.urls import DEFAULT_PORT
from sync_hermes.hosts.supervision import lifecycle, port
from sync_hermes.hosts.supervision.plan import Plan, carried, local_url
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.running.service import NO_MANAGER
from sync_hermes.surfaces.cli.start.setup.flags import ServiceMode
from sync_hermes.surfaces.cli.start.setup.saved import SavedSetup


class LocalService:
    def __init__(self, settings: Settings, number: int | None, last: SavedSetup | None) -> None:
        """Raises if the port is taken, so that `setup` fails before it asks any question."""
        self._settings = settings
        self._installed = Plan.load(settings.home)
        carried(settings, self._installed)  # Raises if this shell would open another database.
        before = self._installed or last
        self.port = number or (before.port if before else DEFAULT_PORT)
        self.url = local_url(self.port)
        is_kept = lifecycle.holds(settings.home, self.port)
        self._started_by_hand = not is_kept and port.is_served(settings, self.port)
        if not (is_kept or self._started_by_hand):
            port.check_is_free(self.port)

    @property
    def present(self) -> ServiceMode | None:
        if self._started_by_hand:
            return "none"
        if self._installed is None:
            return None
        return "background" if self._installed.supervisor == "background" else "login"

    @property
    def is_up(self) -> bool:
        return port.answers(self.port)

    def plan_for(self, how: ServiceMode) -> Plan | None:
        if how == "none":
            return None
        plan = lifecycle.prepare(self._settings, self.port, how == "login", None)
        if how == "login" and plan.supervisor == "background":
            output.remark(NO_MANAGER)
        return plan

    def start(self, plan: Plan | None) -> None:
        home = self._settings.home
        if plan and not lifecycle.is_in_force(home, plan):
            output.remark("Starting the service...")
            lifecycle.start(home, plan)
            output.remark(f"It runs at {self.url}. {lifecycle.promise_of(plan)}")
        elif plan or self._started_by_hand:
            output.remark(f"The service runs at {self.url} already.")
