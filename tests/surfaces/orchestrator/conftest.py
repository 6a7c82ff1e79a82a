from contextlib import ExitStack

import pytest

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.decisions import ENTER_DECISION
from sync_hermes.core.settings import Settings
from tests.support.a2a import Agent, new_home, orchestrator
from tests.support.samples import CAUTIOUS, THRIFTY, rows_of
from tests.support.site import Site
from tests.support.stores import migrated

PRICING = "Raise the price of the basic plan to 12 euros."


class Crew:
    """A team with an orchestrator. `admin` runs it, and `outsider` runs another."""

    def __init__(self, site, folder, stack):
        self.site, self._stack = site, stack
        site.record(
            rows_of("member", CAUTIOUS)
            + rows_of("teammate", THRIFTY, choice="Yes")
            + rows_of("admin", [""] * 12, choice="Yes")
        )
        site.operator.call(ADD_MEMBER, team="crew", person="admin", role="admin")
        site.operator.call(ADD_MEMBER, team="others", person="outsider", role="owner")
        self.decision = site.operator.call(ENTER_DECISION, team="crew", text=PRICING)
        self.home = new_home(site, folder)
        self.url = self.replica()

    def replica(self, responder=None, **options):
        return self._stack.enter_context(orchestrator(self.home, responder, **options))

    def agent(self, person, url=None):
        return Agent(url or self.url, self.site.key(person))


@pytest.fixture
def crew_with(tmp_path, shared_work):
    with ExitStack() as stack:

        def crew_with(settings):
            site = Site(stack.enter_context(migrated(settings)), stack)
            return Crew(site, tmp_path / "orchestrator", stack)

        yield crew_with


@pytest.fixture
def crew(crew_with):
    return crew_with(Settings.from_environment())


@pytest.fixture
def any_crew(any_settings, crew_with):
    return crew_with(any_settings)
