from datetime import date

import pytest

from sync_hermes.surfaces.orchestrator.routing import Reach
from tests.support.a2a import shared_router

TODAY = date(2026, 1, 15)  # A Thursday.


@pytest.fixture(scope="session")
def router():
    return shared_router()


@pytest.fixture
def one_team():
    return Reach("ann", ["design"], TODAY)


@pytest.fixture
def two_teams():
    return Reach("ann", ["design", "platform"], TODAY)
