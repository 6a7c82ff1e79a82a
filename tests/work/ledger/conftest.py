import pytest


@pytest.fixture
def asker(site):
    site.clock.stop()
    return site.agent("asker")


@pytest.fixture
def worker(site):
    return site.agent("worker")


@pytest.fixture
def rival(site):
    return site.agent("rival")
