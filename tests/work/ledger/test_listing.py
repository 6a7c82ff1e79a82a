from sync_hermes.api.ledger import tasks, waiting
from tests.support.work import create, do, now, review


def test_stuck_work_is_marked_and_found_for_any_viewer(site, asker, worker, rival):
    unclaimed, unreviewed = create(asker), do(worker, create(asker))
    review(rival, do(worker, create(asker)))
    site.clock.advance(25 * 3600)
    failed = review(rival, do(worker, create(asker)), "rejected")
    stalled = create(asker, depends_on=[failed.id])
    unpublished = do(worker, create(asker, requires_publication=True, requires_review=False))
    fresh = create(asker)
    create(asker, depends_on=[fresh.id])
    asker.call(waiting.DISMISS_WAITING, ids=[failed.id])
    stuck = [task.id for task in (unpublished, stalled, failed, unreviewed, unclaimed)]

    listed, found = rival.call(tasks.LIST_TASKS), rival.call(tasks.LIST_TASKS, stuck=True)

    assert [task.id for task in listed.tasks if task.stuck] == stuck
    assert ([task.id for task in found.tasks], found.total, listed.stuck) == (stuck, 5, 5)
    assert (failed.stuck, unclaimed.stuck, now(rival, unclaimed).stuck) == (True, False, True)


def test_the_counts_follow_every_filter_but_those_of_state(site, asker, worker, rival):
    create(asker), create(asker), create(asker, priority=0)
    review(rival, do(worker, create(asker)), "rejected")
    create(site.agent("outsider", team="elsewhere"), team="elsewhere")

    for narrowed in ({"state": "completed"}, {"unfinished": True}, {"stuck": True}, {"limit": 1}):
        found = asker.call(tasks.LIST_TASKS, priority=2, **narrowed)

        assert {state: n for state, n in found.counts.items() if n} == {"open": 2, "failed": 1}
        assert (found.counts["running"], found.stuck) == (0, 1)
