"""The service, as `setup` finds it and as it leaves it."""

from sync_hermes.core.settings import Settings
from sync_hermes.core.urls import DEFAULT_PORT
from sync_hermes.hosts.supervision import keeping, port
from sync_hermes.hosts.supervision.plan import Plan, carried, local_url
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.service import NO_MANAGER
from sync_hermes.surfaces.cli.setup.flags import Keeping
from sync_hermes.surfaces.cli.setup.memory import Memory


class Running:
    def __init__(self, settings: Settings, number: int | None, last: Memory | None) -> None:
        """Refuses a port that is taken, before any question is asked."""
        self._settings = settings
        self._installed = Plan.kept_in(settings.home)
        carried(settings, self._installed)  # It refuses a shell that would open another database.
        before = self._installed or last
        self.port = number or (before.port if before else DEFAULT_PORT)
        self.url = local_url(self.port)
        is_kept = keeping.holds(settings.home, self.port)
        self._by_hand = not is_kept and port.is_served(settings, self.port)
        if not (is_kept or self._by_hand):
            port.check_is_free(self.port)

    @property
    def present(self) -> Keeping | None:
        if self._by_hand:
            return "none"
        if self._installed is None:
            return None
        return "background" if self._installed.supervisor == "background" else "login"

    @property
    def answers(self) -> bool:
        return port.answers(self.port)

    def plan_for(self, how: Keeping) -> Plan | None:
        if how == "none":
            return None
        plan = keeping.prepare(self._settings, self.port, how == "login", None)
        if how == "login" and plan.supervisor == "background":
            output.remark(NO_MANAGER)
        return plan

    def bring_about(self, plan: Plan | None) -> None:
        home = self._settings.home
        if plan and not keeping.is_in_force(home, plan):
            output.remark("Starting the service...")
            keeping.start(home, plan)
            output.remark(f"It runs at {self.url}. {keeping.promise_of(plan)}")
        elif plan or self._by_hand:
            output.remark(f"The service runs at {self.url} already.")
