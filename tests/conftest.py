import gc
import os
import secrets
from contextlib import ExitStack, contextmanager

import psycopg
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from sync_hermes.core.settings import Settings
from tests.needs import postgresql_url
from tests.support.site import Site

# The tests run side by side, and threads of each would only spin.
threadpool_limits(1)
gc.set_threshold(50_000)  # As the command does for itself.

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a lease, a retry or a process."""
    return (os.cpu_count() or 1) + 1


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test may touch the developer's own store, service or Hermes."""
    for name in list(os.environ):
        if name.startswith("SYNC_") and not name.startswith(("SYNC_TEST_", "SYNC_MODEL_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SYNC_HOME", str(tmp_path / "store"))
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "hermes"))


@contextmanager
def _schema():
    url, name = postgresql_url(), f"sync_test_{secrets.token_hex(6)}"
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE SCHEMA {name}")
        try:
            yield f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{name}"
        finally:
            admin.execute(f"DROP SCHEMA {name} CASCADE")


@pytest.fixture
def empty_postgresql():
    with _schema() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def any_settings(request, monkeypatch):
    """Of an empty store, on each database in turn."""
    with ExitStack() as stack:
        if request.param == "postgresql":
            monkeypatch.setenv("SYNC_DATABASE_URL", stack.enter_context(_schema()))
        yield Settings.from_environment()


@pytest.fixture
def site(any_settings):
    with ExitStack() as stack:
        yield Site(any_settings, stack)


@pytest.fixture
def sqlite_site():
    """For what does not depend on the database."""
    with ExitStack() as stack:
        yield Site(Settings.from_environment(), stack)
