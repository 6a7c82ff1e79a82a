from datetime import date

import pytest

from sync_hermes.core.settings import Settings
from sync_hermes.language.embedder import Embedder
from sync_hermes.orchestrator.routing import Reach, Router

TODAY = date(2026, 1, 15)  # A Thursday.


@pytest.fixture(scope="session")
def router():
    return Router(Embedder(Settings.from_environment().model_dir))


@pytest.fixture
def one_team():
    return Reach("ann", ["design"], TODAY)


@pytest.fixture
def two_teams():
    return Reach("ann", ["design", "platform"], TODAY)
