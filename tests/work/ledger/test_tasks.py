from concurrent.futures import ThreadPoolExecutor

import pytest

from sync_hermes.api.ledger import tasks, work
from sync_hermes.core.errors import Conflict, Forbidden, Invalid, NotFound
from tests.support.work import EVIDENCE, claim, create, do, now, review, standing


def test_a_task_from_request_to_completion_over_http_as_the_contract_has_it(site):
    asker, worker = site.member("asker"), site.member("worker")
    created = asker.post("/tasks", json={"title": "Do it", "team": "crew"}).json()
    path = f"/tasks/{created['id']}"

    claimed = worker.post("/tasks/claim").json()
    lease = {"lease": claimed["lease"]}
    states = [
        worker.post(f"{path}/heartbeat", json=lease).json()["state"],
        worker.post(f"{path}/evidence", json=lease | EVIDENCE | {"sha256": "A" * 64}).json()[
            "state"
        ],
        worker.post(f"{path}/submit", json=lease).json()["state"],
        asker.post(f"{path}/review", json={"verdict": "approved"}).json()["state"],
    ]

    assert states == ["running", "running", "needs_review", "completed"]
    done = asker.get(path)
    assert [(entry["action"], entry["by"]) for entry in done.json()["history"]] == [
        ("created", "asker"),
        ("claimed", "worker"),
        ("started", "worker"),
        ("evidence", "worker"),
        ("submitted", "worker"),
        ("approved", "asker"),
    ]
    assert done.json()["evidence"][0]["sha256"] == "a" * 64
    assert lease["lease"] not in done.text
    nothing = worker.post("/tasks/claim", json={"lease_seconds": 1}).json()
    assert (nothing["task"], nothing["lease"]) == (None, None)
    assert asker.get("/tasks/no-such-task").status_code == 404


def test_an_idempotency_key_makes_one_task_however_many_race(asker):
    with ThreadPoolExecutor(6) as pool:
        made = list(pool.map(lambda _: create(asker, idempotency_key="k").id, range(6)))

    assert len(set(made)) == asker.call(tasks.LIST_TASKS).total == 1
    with pytest.raises(Conflict, match=f"made {made[0]}"):
        create(asker, idempotency_key="k", requires_review=False)


def test_there_is_no_submit_without_evidence_from_this_attempt(asker, worker):
    task = do(worker, create(asker))
    sent_back = review(asker, task, "changes_requested", "Add a test.")
    assert (sent_back.state, sent_back.cause, sent_back.detail) == (
        "open",
        "changes_requested",
        "Add a test.",
    )

    _, lease = claim(worker)

    with pytest.raises(Conflict, match="no evidence from this attempt"):
        worker.call(work.SUBMIT_TASK, id=task.id, lease=lease)


def test_a_verdict_on_an_earlier_attempt_does_not_land_on_a_later_one(asker, worker):
    task = do(worker, review(asker, do(worker, create(asker)), "changes_requested"))

    with pytest.raises(Conflict, match="attempt 2"):
        asker.call(tasks.REVIEW_TASK, id=task.id, verdict="approved", attempt=1)

    assert (
        asker.call(tasks.REVIEW_TASK, id=task.id, verdict="approved", attempt=2).state
        == "completed"
    )


def test_nobody_reviews_their_own_work_whichever_key_they_use(site, asker, worker):
    task = do(worker, create(asker))

    with pytest.raises(Forbidden, match="Another member"):
        review(site.agent("worker", "owner"), task)

    assert review(asker, task, "rejected").cause == "rejected"


def test_failed_and_cancelled_reopen_and_completed_does_not(asker, worker):
    failed = review(asker, do(worker, create(asker)), "rejected")
    cancelled = asker.call(tasks.CANCEL_TASK, id=create(asker).id)
    completed = review(asker, do(worker, create(asker)))

    assert [asker.call(tasks.REOPEN_TASK, id=t.id).state for t in (failed, cancelled)] == [
        "open"
    ] * 2
    for operation in (tasks.REOPEN_TASK, tasks.CANCEL_TASK):
        with pytest.raises(Conflict, match="is completed"):
            asker.call(operation, id=completed.id)


def test_a_task_that_requires_a_publication_waits_for_its_record(asker, worker):
    task = do(worker, create(asker, requires_publication=True))
    record = {"id": task.id, "uri": "https://example.com/post", "summary": "Live."}
    with pytest.raises(Conflict, match="Only approved work"):
        worker.call(tasks.PUBLISH_TASK, **record)

    review(asker, task)

    assert standing(asker, task) == ("needs_review", "awaiting_publication")
    assert worker.call(tasks.PUBLISH_TASK, **record).state == "completed"


def test_a_question_frees_the_task_until_its_requester_answers(asker, worker, rival):
    task, lease = claim(worker, create(asker))
    worker.call(work.ASK_ON_TASK, id=task.id, lease=lease, question="Which colour?")
    assert claim(rival) == (None, None)

    with pytest.raises(Forbidden, match="Only the requester"):
        rival.call(tasks.ANSWER_TASK, id=task.id, answer="Pink.")
    asker.call(tasks.ANSWER_TASK, id=task.id, answer="Blue.")

    assert [entry.note for entry in claim(rival)[0].history if entry.note] == [
        "Which colour?",
        "Blue.",
    ]


def test_only_the_assignee_claims_and_a_new_one_ends_the_old_lease(site, asker, worker, rival):
    task = create(asker, assignee="Worker")
    assert claim(rival) == (None, None)
    _, lease = claim(worker)

    asker.call(tasks.ASSIGN_TASK, id=task.id, assignee="rival")

    with pytest.raises(Conflict, match="not a live lease"):
        worker.call(work.HEARTBEAT_TASK, id=task.id, lease=lease)
    assert (claim(worker)[0], claim(rival)[0].id) == (None, task.id)
    site.agent("outsider", team="elsewhere")
    with pytest.raises(Invalid, match="no member"):
        asker.call(tasks.ASSIGN_TASK, id=task.id, assignee="outsider")


def test_lists_filter_and_page_within_the_callers_teams(site, asker, worker):
    hidden = create(site.agent("outsider", team="elsewhere"), team="elsewhere")
    first, second = create(asker, priority=0), create(asker, assignee="worker")
    third = review(asker, do(worker, create(worker)))

    def ids(**query):
        return [task.id for task in asker.call(tasks.LIST_TASKS, **query).tasks]

    assert ids() == [third.id, second.id, first.id]
    assert ids(limit=1, offset=1) == ids(assignee="worker") == [second.id]
    assert ids(state="completed") == ids(worker="WORKER") == ids(requester="worker") == [third.id]
    assert ids(unfinished=True, priority=0) == [first.id]
    assert site.operator.call(tasks.LIST_TASKS).total == 4
    with pytest.raises(NotFound):
        now(asker, hidden)
