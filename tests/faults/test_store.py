"""The store fails under a server that goes on running, and comes back."""

from contextlib import ExitStack

import pytest

from sync_hermes.core.settings import Settings
from tests.faults.load import Load
from tests.faults.scratch import own_postgresql, small_disk
from tests.support.processes import running, wait_for
from tests.support.site import Site
from tests.support.stores import migrated


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def test_a_full_disk_under_sqlite_refuses_calls_until_there_is_room(stack):
    disk = stack.enter_context(small_disk())
    site = Site(stack.enter_context(migrated(Settings(disk.path / "store"))), stack)
    server = stack.enter_context(running("serve", env=site.environment()))

    with Load(site, server.url).running() as load:
        with disk.full(lambda: [server.process.pid]):
            load.until(lambda: 503 in load.refused and server.status("/readyz") == 503)
            assert server.status("/healthz") == 200
        load.goes_on()
        wait_for(lambda: server.status("/readyz") == 200)

    load.check_nothing_was_lost()
    assert None not in load.refused
    assert site.sql("PRAGMA integrity_check") == [("ok",)]
    assert "load-" not in server.printed()


def test_postgresql_is_restarted_crashes_and_fills_its_disk(stack, tmp_path):
    """In turn, since a cluster and its tables take long to make."""
    disk = stack.enter_context(small_disk())
    postgresql = stack.enter_context(own_postgresql(disk.path / "postgresql"))
    site = Site(Settings(tmp_path / "store", postgresql.url), stack)
    server = stack.enter_context(running("serve", env=site.environment()))

    with Load(site, server.url).running() as load:
        for mode in ("fast", "immediate"):
            before = len(load.refused)
            postgresql.stop(mode)
            load.until(lambda n=before: load.refused[n:] and server.status("/readyz") == 503)
            assert server.status("/healthz") == 200
            postgresql.start()
            load.goes_on()

        before = len(load.refused)
        with disk.full(postgresql.pids, postgresql.user):
            load.until(lambda: len(load.refused) > before + 20)
        if not disk.is_mounted:  # With no room for its own log of writes, PostgreSQL gives up.
            postgresql.stop("immediate")
            postgresql.start()
        load.goes_on()
        wait_for(lambda: server.status("/readyz") == 200)

    load.check_nothing_was_lost()
    assert set(load.refused) == {503}
    said = " ".join(line["message"] for line in server.log())
    assert "No space left" in said or not disk.is_mounted
    assert "load-" not in server.printed()
