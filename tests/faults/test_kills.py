"""SIGKILL of each kind of process, under load."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.choices import RECORD_CHOICES
from sync_hermes.core.errors import Unavailable
from sync_hermes.core.sockets import listen
from tests.faults.load import Load
from tests.support.a2a import Agent, new_home, state_of
from tests.support.meetings import MEETING
from tests.support.processes import running, wait_for
from tests.support.samples import row
from tests.support.site import command_json

# The real command, which dies at the worst moment: all is written, and nothing committed.
DIES_BEFORE_ITS_COMMIT = """
import os, signal
from sqlalchemy import Engine, event, text
from sync_hermes.surfaces.cli.main import main

@event.listens_for(Engine, "commit")
def die(db):
    if db.scalar(text("SELECT count(*) FROM people WHERE handle LIKE 'imported%'")):
        os.kill(os.getpid(), signal.SIGKILL)

main()
"""


def is_free(port):
    """For the next server, which listens in this way."""
    with suppress(Unavailable), listen("127.0.0.1", port):
        return True
    return False


def test_a_worker_is_replaced_and_the_workers_of_a_killed_server_make_way(site):
    with (
        running("serve", "--workers", 2, env=site.environment()) as server,
        Load(site, server.url).running() as load,
    ):
        # Both, one after the other, so that only a replacement can be answering.
        for worker in (first := server.workers()):
            os.kill(worker, signal.SIGKILL)
            load.goes_on()
        load.until(lambda: len(set(server.workers()) - set(first)) == 2)
        assert sum("is replaced" in line["message"] for line in server.log()) == 2

        server.process.kill()
        # A dropped call is not enough: a worker that is still starting holds the port for longer.
        load.until(lambda: load.refused and is_free(server.port))

    load.check_nothing_was_lost()
    assert set(load.refused) == {None}


def test_a_killed_import_leaves_nothing_and_holds_nobody_up(site, tmp_path):
    rows = [row(f"imported{n % 20}", f"s{n // 20}") for n in range(200)]
    (file := tmp_path / "choices.json").write_text(json.dumps(rows))
    arguments = ["import", str(file), "--team", "crew"]
    site = site.beside(rate_limit=0)

    with Load(site, site.url).running() as load:
        killed = subprocess.run(
            [sys.executable, "-c", DIES_BEFORE_ITS_COMMIT, *arguments], timeout=240
        )
        load.goes_on()
        left = site.sql("SELECT handle FROM people WHERE handle LIKE 'imported%'")
        audited = [e for e in site.audit(operation=RECORD_CHOICES.name) if e.caller == "operator"]
        again = command_json(*arguments)

    assert (killed.returncode, left, audited) == (-signal.SIGKILL, [], [])
    assert (again["added"], site.profile("imported0").choices_count) == (200, 10)
    load.check_nothing_was_lost()
    assert not load.refused


def test_each_task_that_a_killed_orchestrator_gave_is_there_for_the_next(sqlite_site, tmp_path):
    site = sqlite_site.beside(rate_limit=0)
    site.operator.call(ADD_MEMBER, team="crew", person="admin", role="admin")
    key, home = site.key("admin"), tmp_path / "orchestrator"
    new_home(site, home)
    serve = ("orchestrator", "serve", "--home", home)
    given = []

    def ask_until_it_dies(agent, number):
        with suppress(httpx2.TransportError):
            for turn in range(200):
                transcript = f"{MEETING.splitlines()[3]}\nTheo: That is item {number}-{turn}.\n"
                given.append(agent.use("capture_decision", wait=False, transcript=transcript))
                if len(given) >= 6:
                    first.process.kill()

    with running(*serve, env={}) as first, ThreadPoolExecutor(3) as pool:
        list(pool.map(ask_until_it_dies, [Agent(first.url, key)] * 3, range(3)))
    with running(*serve, env={}, port=first.port) as second:
        agent = Agent(second.url, key)
        for task in given:
            wait_for(lambda t=task: state_of(agent.call("GetTask", id=t["id"])) == "completed")
        assert (second.status("/readyz"), second.stop()) == (200, 0)

    assert first.process.returncode == -signal.SIGKILL
    assert len({task["id"] for task in given}) == len(given) >= 6
