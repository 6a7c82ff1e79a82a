import gc
import os
from contextlib import ExitStack

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from sync_hermes.core.process import tune_process
from sync_hermes.core.settings import Settings
from tests.support.reuse import read_certificates_once, share_between_services
from tests.support.site import Site
from tests.support.stores import drop_spares, empty_schema, migrated
from tests.tiers import is_slow

pytest.register_assert_rewrite("tests.support.recount")

# The tests run side by side, and threads of each would only spin.
threadpool_limits(1)
tune_process()  # Forked commands inherit it. Their own call comes after NumPy is imported.
read_certificates_once()

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a lease, a retry or a process."""
    return (os.cpu_count() or 1) + 1


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects by the marks.
def pytest_collection_modifyitems(items):
    for item in filter(is_slow, items):
        item.add_marker(pytest.mark.slow)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    """Hides what earlier tests left in memory from the garbage collector.

    The service collects garbage before each large request. Over the whole of pytest's memory, that
    would take up to two seconds each time.
    """
    gc.collect()
    gc.freeze()


def pytest_sessionfinish():
    drop_spares()


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test may touch the developer's own store, service, Hermes or chats."""
    for name in list(os.environ):
        if name.startswith("SYNC_") and not name.startswith(("SYNC_TEST_", "SYNC_MODEL_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SYNC_HOME", str(tmp_path / "store"))
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "hermes"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("XDG_DOWNLOAD_DIR", str(tmp_path / "downloads"))


@pytest.fixture
def empty_postgresql():
    with empty_schema() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def any_settings(request, monkeypatch):
    """Of an empty store, on each database in turn."""
    with ExitStack() as stack:
        if request.param == "postgresql":
            monkeypatch.setenv("SYNC_DATABASE_URL", stack.enter_context(empty_schema()))
        yield Settings.from_environment()


@pytest.fixture
def shared_work(monkeypatch):
    share_between_services(monkeypatch)


@pytest.fixture
def site(any_settings, shared_work):
    with ExitStack() as stack:
        yield Site(stack.enter_context(migrated(any_settings)), stack)


@pytest.fixture
def sqlite_site(shared_work):
    """For what does not depend on the database."""
    with ExitStack() as stack:
        yield Site(stack.enter_context(migrated(Settings.from_environment())), stack)
