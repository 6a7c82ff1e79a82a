"""Eight claimer processes and 2,000 tasks, while claimers and the server are killed."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import datetime

from sync_hermes.api.ledger.tasks import GET_TASK, LIST_TASKS
from sync_hermes.client import Ledger, Unavailable
from tests.support.claimer import claim_forever
from tests.support.forked import forked
from tests.support.ports import free_port
from tests.support.site import server_process

TASKS, CLAIMERS = 2_000, 8
KILL_EVERY, SERVER_KILLS_AT = 100, (300, 900, 1_500)
PATIENCE_SECONDS = 600


class Fleet:
    def __init__(self, site, stack, log):
        self._site, self._stack, self._log, self._port = site, stack, log, free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self._server = None
        self._claimers = {}
        self.restart_server()
        for number in range(CLAIMERS):
            site.agent(f"w{number}")
            self.restart_claimer(number)

    def restart_server(self):
        _kill(self._server)
        env = self._site.environment() | {"SYNC_RATE_LIMIT": "0"}
        self._server, _ = self._stack.enter_context(
            server_process("serve", env=env, port=self._port)
        )

    def restart_claimer(self, number):
        if kill := self._claimers.get(number):
            kill()
        key = self._site.key(f"w{number}", scopes=["ledger"])
        claimer = forked(claim_forever, self.url, key, self._log)
        self._claimers[number] = self._stack.enter_context(claimer)


def _kill(process):
    if process:
        process.kill()
        process.wait()


def until_answered(call, deadline):
    while time.monotonic() < deadline:
        try:
            return call()
        except Unavailable:
            time.sleep(0.1)
    raise TimeoutError


def request_all(ledger, deadline):
    """Every tenth task needs a review."""

    def request(n):
        terms = {"idempotency_key": str(n), "max_attempts": 20, "requires_review": n % 10 == 0}
        return until_answered(lambda: ledger.create("crew", f"Task {n}", **terms).id, deadline)

    return [request(number) for number in range(TASKS)]


def review_all(site, ledger):
    for task in site.operator.call(LIST_TASKS, state="needs_review").tasks:
        with suppress(Unavailable):  # The next poll finds the task again.
            ledger.review(task.id, "approved")


def test_nothing_acknowledged_is_lost_no_lease_overlaps_and_each_task_completes_once(
    site, tmp_path
):
    site.agent("asker")
    chance, deadline = random.Random(3), time.monotonic() + PATIENCE_SECONDS
    with ExitStack() as stack:
        fleet = Fleet(site, stack, tmp_path / "acknowledged")
        ledger = stack.enter_context(Ledger(fleet.url, site.key("asker", scopes=["ledger"])))
        requested = stack.enter_context(ThreadPoolExecutor(1)).submit(request_all, ledger, deadline)
        completed = 0
        for milestone in range(KILL_EVERY, TASKS + 1, KILL_EVERY):
            while completed < milestone:
                assert time.monotonic() < deadline, f"only {completed} tasks were completed"
                review_all(site, ledger)
                completed = site.operator.call(LIST_TASKS, state="completed", limit=1).total
                time.sleep(0.2)
            fleet.restart_claimer(chance.randrange(CLAIMERS))
            if milestone in SERVER_KILLS_AT:
                fleet.restart_server()

    tasks = {id_: site.operator.call(GET_TASK, id=id_) for id_ in requested.result()}
    assert len(tasks) == site.operator.call(LIST_TASKS).total == TASKS
    for task in tasks.values():
        assert [entry.state for entry in task.history].count("completed") == 1
        assert [entry.action for entry in task.history].count("submitted") == 1
    assert any(entry.action == "lapsed" for task in tasks.values() for entry in task.history)

    acknowledged = [
        json.loads(line) for line in (tmp_path / "acknowledged").read_text().splitlines()
    ]
    assert len(acknowledged) > 2.9 * TASKS
    assert len({tuple(one[:3]) for one in acknowledged}) == len(acknowledged)
    for action, task_id, attempt, worker, until in acknowledged:
        history = tasks[task_id].history
        assert (action, attempt, worker) in [(e.action, e.attempt, e.by) for e in history]
        later_claims = [e.at for e in history if e.action == "claimed" and e.attempt > attempt]
        assert all(at >= datetime.fromisoformat(until) for at in later_claims)
