import pytest

from tests.support.principled import HISTORY, confirm_all, proposing, read


@pytest.fixture
def agent(site):
    site.record(HISTORY)
    return site.as_holder_of(site.key("member"))


@pytest.fixture
def person(site, agent):
    return site.as_holder_of(site.key("member", human=True))


@pytest.fixture
def held(site, agent):
    """A principle that was proposed and confirmed."""
    read(agent, "principles", proposing)
    [principle] = confirm_all(site)
    site.clock.advance(1)
    return principle
