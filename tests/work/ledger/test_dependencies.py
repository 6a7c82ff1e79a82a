import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from sync_hermes.api.ledger import tasks, workflows
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from sync_hermes.work.ledger.readers.plan import read_plan
from tests.support.work import PLAN, claim, create, do, now, review, standing


def test_a_task_waits_for_all_its_blockers(asker, worker):
    first, second = create(asker), create(asker)
    task = create(asker, priority=0, depends_on=[first.id, second.id])
    assert (task.state, task.depends_on) == ("blocked", [first.id, second.id])

    review(asker, do(worker, first))
    do(worker, second)
    assert claim(worker) == (None, None)
    review(asker, second)

    assert claim(worker)[0].id == task.id
    assert create(asker, depends_on=[first.id]).state == "open"


def test_when_a_blocker_fails_all_behind_it_say_so_until_it_is_mended(site, asker, worker):
    root = create(asker, max_attempts=1)
    child = create(asker, depends_on=[root.id])
    grandchild = create(asker, depends_on=[child.id])

    claim(worker, lease_seconds=1)
    site.clock.advance(1)

    assert [standing(asker, t) for t in (child, grandchild)] == [("blocked", "blocker_failed")] * 2
    assert f"{root.id} (failed)" in now(asker, child).detail
    asker.call(tasks.REOPEN_TASK, id=root.id)
    assert [standing(asker, t) for t in (child, grandchild)] == [("blocked", None)] * 2
    asker.call(tasks.CANCEL_TASK, id=root.id)
    asker.call(tasks.UNBLOCK_TASK, id=child.id, blocker=root.id)
    assert [standing(asker, t) for t in (child, grandchild)] == [("open", None), ("blocked", None)]


def test_a_stalled_task_names_the_blocker_that_is_broken_now(asker):
    first, second = create(asker), create(asker)
    task = create(asker, depends_on=[first.id, second.id])
    for blocker in (first, second):
        asker.call(tasks.CANCEL_TASK, id=blocker.id)

    asker.call(tasks.REOPEN_TASK, id=first.id)

    assert now(asker, task).detail == f"It cannot go on, because of {second.id} (cancelled)."


def test_a_cycle_is_refused_and_named(asker):
    first = create(asker)
    second = create(asker, depends_on=[first.id])
    third = create(asker, depends_on=[second.id])

    for blocker in (third, first):
        with pytest.raises(Conflict, match=f"cycle: .*{first.id} waits for {blocker.id}"):
            asker.call(tasks.BLOCK_TASK, id=first.id, blocker=blocker.id)

    assert now(asker, first).depends_on == []


def test_two_racing_links_cannot_close_a_cycle(asker):
    pairs = [(create(asker), create(asker)) for _ in range(3)]

    def block(task, blocker):
        with suppress(Conflict):
            asker.call(tasks.BLOCK_TASK, id=task.id, blocker=blocker.id)

    with ThreadPoolExecutor(2) as pool:
        for pair in pairs:
            list(pool.map(block, pair, pair[::-1]))

    assert [sorted(now(asker, t).state for t in pair) for pair in pairs] == [
        ["blocked", "open"]
    ] * 3


def test_blockers_that_finish_together_still_open_their_dependent(asker, worker):
    with ThreadPoolExecutor(5) as pool:
        for _ in range(8):
            blockers = [do(worker, create(asker)) for _ in range(4)]
            ids = [blocker.id for blocker in blockers]
            early = create(asker, depends_on=ids)
            late = pool.submit(create, asker, depends_on=ids)
            list(pool.map(lambda blocker: review(asker, blocker), blockers))

            assert [now(asker, task).state for task in (early, late.result())] == ["open", "open"]


def test_a_blocker_must_be_of_the_same_team(site, asker):
    hidden = create(site.agent("outsider", team="elsewhere"), team="elsewhere")
    with pytest.raises(NotFound):
        create(asker, depends_on=[hidden.id])

    with pytest.raises(Invalid, match="another team's"):
        create(site.agent("asker", team="elsewhere"), depends_on=[hidden.id])


def test_a_workflow_is_started_shown_and_finished_as_one(asker, worker):
    started = asker.call(workflows.START_WORKFLOW, team="crew", idempotency_key="k", **PLAN)
    again = asker.call(workflows.START_WORKFLOW, team="crew", idempotency_key="k", **PLAN)
    assert (again.id, started.state, started.counts) == (
        started.id,
        "open",
        {"open": 1, "blocked": 3},
    )
    assert sorted(started.steps[-1].after) == ["docs", "test"]

    order = []
    while ready := asker.call(tasks.LIST_TASKS, state="open").tasks:
        order.append(review(asker, do(worker, ready[0])).step)

    assert (order[0], order[-1], len(order)) == ("build", "ship", 4)
    [listed] = asker.call(workflows.LIST_WORKFLOWS).workflows
    assert (listed.state, listed.counts) == ("completed", {"completed": 4})


def test_cancelling_a_workflow_keeps_what_is_done(asker, worker):
    started = asker.call(workflows.START_WORKFLOW, team="crew", **PLAN)
    review(asker, do(worker, started.steps[0]))

    cancelled = asker.call(workflows.CANCEL_WORKFLOW, id=started.id)

    assert (cancelled.state, cancelled.counts) == ("cancelled", {"completed": 1, "cancelled": 3})


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"name": "build"}, "Two steps are named 'build'"),
        ({"name": "x", "depends_on": ["biuld"]}, "'biuld', which is no step's name"),
        ({"name": "x", "depends_on": ["x"]}, "cycle: x waits for x"),
        ({"name": "x", "depends_on": ["ship"], "assignee": "nobody"}, "no member"),
    ],
)
def test_a_bad_plan_starts_nothing(asker, step, cause):
    steps = [*PLAN["steps"], {"title": "X", **step}]

    with pytest.raises(Invalid, match=cause):
        asker.call(workflows.START_WORKFLOW, team="crew", title="Release", steps=steps)

    assert asker.call(tasks.LIST_TASKS).total == asker.call(workflows.LIST_WORKFLOWS).total == 0


def test_a_plan_reads_as_people_write_it(sqlite_site, tmp_path):
    typed, dumped = tmp_path / "Release 1.10.yaml", tmp_path / "plan.json"
    text = "steps:\n- name: no\n  title: 1.10\n  priority: 0\n"
    text += "- name: b\n  depends_on: no\n  assignee:\n"
    typed.write_text(text, encoding="utf-16")
    dumped.write_text(json.dumps(PLAN, indent="\t"))

    started = sqlite_site.agent("asker").call(
        workflows.START_WORKFLOW, team="crew", **read_plan(typed)
    )

    assert started.title == "Release 1.10"
    assert [(s.title, s.priority, s.after) for s in started.steps] == [
        ("1.10", 0, []),
        ("b", 2, ["no"]),
    ]
    assert read_plan(dumped) == PLAN
    dumped.write_text('{"steps": [{"name": "a", "depends_on": "b", "depends_on": "c"}]}')
    with pytest.raises(Invalid, match="`depends_on` twice"):
        read_plan(dumped)
