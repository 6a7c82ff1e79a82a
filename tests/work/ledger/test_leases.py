from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from sync_hermes.api.ledger import tasks, work
from sync_hermes.core.errors import Conflict
from tests.support.work import EVIDENCE, claim, create, now, standing

LEASED_CALLS = [
    (work.HEARTBEAT_TASK, {}),
    (work.ADD_TASK_EVIDENCE, EVIDENCE),
    (work.SUBMIT_TASK, {"evidence": [EVIDENCE]}),
    (work.FAIL_TASK, {"error": "No."}),
    (work.ASK_ON_TASK, {"question": "Why?"}),
]


def assert_is_void(site, client, task, lease):
    before = site.sql("SELECT * FROM tasks"), site.sql("SELECT * FROM task_events")
    for operation, arguments in LEASED_CALLS:
        with pytest.raises(Conflict, match="not a live lease"):
            client.call(operation, id=task.id, lease=lease, **arguments)
    assert (site.sql("SELECT * FROM tasks"), site.sql("SELECT * FROM task_events")) == before


def test_a_heartbeat_extends_the_lease(site, asker, worker, rival):
    task, lease = claim(worker, create(asker), lease_seconds=10)

    for _ in range(3):
        site.clock.advance(9)
        beaten = worker.call(work.HEARTBEAT_TASK, id=task.id, lease=lease)

    assert beaten.lease_expires_at == site.clock() + timedelta(seconds=10)
    assert claim(rival) == (None, None)


def test_a_borrowed_lapsed_or_replaced_lease_changes_nothing(site, asker, worker, rival):
    task, lease = claim(worker, create(asker), lease_seconds=10)
    assert_is_void(site, rival, task, lease)

    site.clock.advance(10)
    assert_is_void(site, worker, task, lease)

    assert claim(worker)[0].attempt == 2
    assert_is_void(site, worker, task, lease)


def test_the_first_lapse_is_retried_at_once_later_ones_back_off_and_the_last_fails(
    site, asker, worker
):
    task = create(asker, max_attempts=4)
    waits = []

    for _ in range(4):
        waited = 0
        while claim(worker, lease_seconds=1)[0] is None:
            site.clock.advance(1)
            waited += 1
        waits.append(waited)
        site.clock.advance(1)

    assert waits == [0, 0, 5, 10]
    assert standing(asker, task) == ("failed", "lease_lapsed")
    assert "No attempts are left" in now(asker, task).detail
    asker.call(tasks.REOPEN_TASK, id=task.id)
    assert claim(worker)[0].attempt == 5


def test_an_error_is_retried_unless_it_is_permanent(asker, worker):
    task = create(asker)

    def fail(permanent):
        _, lease = claim(worker)
        worker.call(work.FAIL_TASK, id=task.id, lease=lease, error="Broke.", permanent=permanent)
        return standing(asker, task)

    assert [fail(False), fail(True)] == [("open", "error"), ("failed", "permanent_error")]
    assert claim(worker) == (None, None)


def test_the_most_urgent_goes_first_and_then_the_oldest(asker, worker):
    low, first, second, raised = (create(asker, priority=priority) for priority in (3, 1, 1, 4))
    asker.call(tasks.PRIORITIZE_TASK, id=raised.id, priority=0)

    assert [claim(worker)[0].id for _ in range(4)] == [raised.id, first.id, second.id, low.id]


def test_a_worker_gets_only_its_teams_tasks_while_healthy_and_capable(site, asker, worker):
    create(site.agent("outsider", team="elsewhere"), team="elsewhere")
    task = create(asker, capabilities=["GPU", "python"])
    assert claim(worker) == (None, None)
    [registered] = asker.call(work.LIST_WORKERS, team="crew").workers
    assert (registered.person, registered.capabilities, registered.health) == (
        "worker",
        [],
        "healthy",
    )

    worker.call(work.REGISTER_WORKER, capabilities=["python", "gp", "u", "gpus"])
    assert claim(worker) == (None, None)
    worker.call(work.REGISTER_WORKER, capabilities=["python", "gpu", "rust"])
    worker.call(work.REPORT_HEALTH, health="unhealthy", note="Disk full.")
    assert "unhealthy" in worker.call(work.CLAIM_TASK).why_not

    worker.call(work.REPORT_HEALTH, health="healthy")
    assert (claim(worker)[0].id, claim(worker)[0]) == (task.id, None)


def test_a_claim_of_one_task_says_what_is_in_the_way(asker, worker):
    first = create(asker, assignee="asker")
    tasks_ = [first, create(asker, capabilities=["gpu"]), create(asker, depends_on=[first.id])]

    told = [worker.call(work.CLAIM_TASK, task=task.id).why_not.split()[1:3] for task in tasks_]

    assert told == [["is", "assigned"], ["needs", "gpu."], ["is", "blocked."]]


def test_racing_claims_share_out_the_tasks(site, asker):
    made = {create(asker).id for _ in range(12)}
    workers = [site.agent(f"w{number}") for number in range(8)]

    with ThreadPoolExecutor(8) as pool:
        claimed = [task.id for task, _ in pool.map(claim, workers * 3) if task]

    assert sorted(claimed) == sorted(made)
