"""Long work as A2A tasks. The LLM that a capture waits for is scripted."""

import asyncio
import base64
import threading
from dataclasses import replace

import pytest

from sync_hermes.api.a2a_tasks import LEASE_SECONDS, Step
from sync_hermes.api.access import ADD_MEMBER, REMOVE_MEMBER
from sync_hermes.api.captures import CAPTURE_DECISION
from sync_hermes.api.ledger.tasks import GET_TASK
from sync_hermes.core.settings import LlmSettings
from sync_hermes.teams.a2a_tasks.handlers import MAX_WAITING
from sync_hermes.teams.a2a_tasks.record import KEPT, TIME_TO_REPLY
from tests.support.a2a import data_in, eventually, message, orchestrator, state_of, text_in
from tests.support.meetings import DESIGNER, MEETING, answer, logged
from tests.support.scripted_model import scripted_model

pytestmark = pytest.mark.slow

NOT_FOUND, NOT_CANCELABLE, UNSUPPORTED, INVALID_PARAMS = -32001, -32002, -32004, -32602
UNSURE = "Mark the pricing decision as good."


class HeldModel:
    """A model's reply that blocks until the test releases it."""

    def __init__(self):
        self.reached, self.let_go, self.reply = (
            threading.Event(),
            threading.Event(),
            answer(DESIGNER),
        )

    def __call__(self, _):
        self.reached.set()
        self.let_go.wait(120)
        return self.reply


@pytest.fixture
def held(any_settings, crew_with):
    """A crew whose captures wait for `held.model`."""
    with scripted_model() as model:
        llm = LlmSettings(f"http://127.0.0.1:{model.port}/v1", "scripted")
        crew = crew_with(replace(any_settings, llm=llm))
        crew.model = HeldModel()
        model.script = [crew.model] * 10
        yield crew
        crew.model.let_go.set()


class Endless:
    """Work that goes on until it is stopped."""

    def __init__(self):
        self.stopped = threading.Event()

    async def respond(self, *_):
        return self._work

    async def _work(self):
        try:
            return await asyncio.sleep(600, Step(state="completed"))
        finally:
            self.stopped.set()


def captured_texts(crew):
    return [one.text for one in logged(crew.site) if one.meeting]


def test_a_capture_is_a_ledger_task_that_streams_to_its_end(held):
    file = {"raw": base64.b64encode(MEETING.encode()).decode(), "filename": "monday.txt"}
    admin = held.agent("admin")
    events = admin.events("SendStreamingMessage", message=message("Capture this meeting.", file))

    task = next(events)["task"]
    assert (state_of(task), "artifacts" in task) == ("working", False)
    held.model.let_go.set()
    *_, made, ended = events

    assert made["artifactUpdate"]["artifact"]["parts"][1]["data"]["result"]["confirmed"] == 1
    assert state_of(ended["statusUpdate"]) == "completed"
    assert captured_texts(held) == [DESIGNER["text"]]
    on_ledger = held.site.operator.call(GET_TASK, id=task["metadata"]["ledgerTask"])
    assert (on_ledger.state, on_ledger.requester) == ("completed", "admin")
    assert data_in(admin.use("capture_decision", transcript=MEETING))["result"]["duplicate"]


def test_a_blocking_client_is_not_told_that_unfinished_work_is_done(held):
    admin = held.agent("admin", held.replica(blocking_seconds=0.3))

    task = admin.send(f"Capture the decisions in this transcript:\n{MEETING}")

    assert (state_of(task), "artifacts" in task) == ("working", False)
    assert "Zanzibar" not in str(task)
    follow_up = text_in(task).split('"')[-2]
    assert "has not finished" in text_in(admin.send(follow_up))
    held.model.let_go.set()
    admin.once_it_is(task, "completed")
    assert "Logged 1 decision" in text_in(admin.send(follow_up))


def test_a_capture_that_fails_names_the_cause(held):
    held.model.reply = 401
    held.model.let_go.set()
    admin = held.agent("admin")

    task = admin.use("capture_decision", wait=False, transcript=MEETING)
    eventually(
        lambda: (
            held.site.clock.advance(3) or state_of(admin.call("GetTask", id=task["id"])) == "failed"
        )
    )

    assert "401" in text_in(admin.call("GetTask", id=task["id"]))


def test_a_canceled_capture_logs_nothing_and_stays_canceled(held):
    admin = held.agent("admin")
    task = admin.use("capture_decision", wait=False, transcript=MEETING)
    assert held.model.reached.wait(60)

    canceled = held.agent("admin", held.replica()).call("CancelTask", id=task["id"])
    held.model.let_go.set()
    eventually(lambda: held.site.audit(operation="advance_capture"))

    assert state_of(canceled) == state_of(admin.call("GetTask", id=task["id"])) == "canceled"
    assert admin.call("CancelTask", id=task["id"]) == NOT_CANCELABLE
    assert captured_texts(held) == []
    assert state_of(admin.use("capture_decision", transcript=MEETING)) == "completed"


def test_canceling_does_not_stop_the_same_capture_for_another(held):
    held.site.operator.call(ADD_MEMBER, team="crew", person="teammate", role="admin")
    first, second = held.agent("admin"), held.agent("teammate")
    one, other = (
        a.use("capture_decision", wait=False, transcript=MEETING) for a in (first, second)
    )

    first.call("CancelTask", id=one["id"])
    held.model.let_go.set()

    assert data_in(second.once_it_is(other, "completed"))["result"]["confirmed"] == 1
    assert state_of(first.call("GetTask", id=one["id"])) == "canceled"


def test_canceling_does_not_stop_what_a_person_asked_for_directly(held):
    admin = held.agent("admin")
    task = admin.use("capture_decision", wait=False, transcript=MEETING)
    held.site.operator.call(CAPTURE_DECISION, team="crew", transcript=MEETING)

    assert "goes on" in text_in(admin.call("CancelTask", id=task["id"]))
    held.model.let_go.set()
    assert eventually(lambda: captured_texts(held)) == [DESIGNER["text"]]


def test_nobody_else_can_see_or_touch_a_task(any_crew):
    any_crew.site.operator.call(ADD_MEMBER, team="crew", person="teammate", role="owner")
    admin, owner = any_crew.agent("admin"), any_crew.agent("teammate")
    task = admin.send(UNSURE)
    which, hook = task["id"], {"taskId": task["id"], "id": "a"}

    answers = [
        *(owner.call(method, id=which) for method in ("GetTask", "CancelTask", "SubscribeToTask")),
        owner.send("1", taskId=which),
        owner.call("CreateTaskPushNotificationConfig", **hook, url="https://hooks.example/a"),
        owner.call("GetTaskPushNotificationConfig", **hook),
        owner.call("DeleteTaskPushNotificationConfig", **hook),
        owner.call("ListTaskPushNotificationConfigs", taskId=which),
    ]

    assert set(answers) == {NOT_FOUND}
    assert owner.call("ListTasks", contextId=task["contextId"])["tasks"] == []
    assert owner.send("1", contextId=task["contextId"]).get("id") != which
    ledger_task = f"/tasks/{task['metadata']['ledgerTask']}"
    assert any_crew.site.member("teammate").get(ledger_task).status_code == 404
    assert state_of(admin.call("GetTask", id=which)) == "input_required"


def test_a_teams_task_goes_out_of_sight_on_removal(crew):
    admin = crew.agent("admin")
    task = admin.use("capture_decision", transcript=MEETING, decisions=[DESIGNER])
    with_candidates = admin.send(UNSURE)

    crew.site.operator.call(REMOVE_MEMBER, team="crew", person="admin")

    assert state_of(task) == "completed"
    assert {admin.call("GetTask", id=one["id"]) for one in (task, with_candidates)} == {NOT_FOUND}


def test_tasks_are_listed_in_pages_with_the_last_changed_first(any_crew):
    admin = any_crew.agent("admin")
    ids = [admin.send(UNSURE)["id"] for _ in range(3)]
    rejected = admin.use("get_fault_lines", team="absent")["id"]
    canceled = admin.call("CancelTask", id=ids[0])

    first = admin.call("ListTasks", pageSize=3, historyLength=0)
    rest = admin.call("ListTasks", pageSize=3, pageToken=first["nextPageToken"])

    def listed(**filters):
        return [task["id"] for task in admin.call("ListTasks", **filters)["tasks"]]

    assert [task["id"] for task in first["tasks"] + rest["tasks"]] == [
        ids[0],
        rejected,
        ids[2],
        ids[1],
    ]
    assert (first["totalSize"], rest["nextPageToken"], "history" in first["tasks"][0]) == (
        4,
        "",
        False,
    )
    assert listed(status="TASK_STATE_REJECTED") == [rejected]
    assert listed(status="TASK_STATE_FAILED") == listed(status="TASK_STATE_AUTH_REQUIRED") == []
    assert listed(statusTimestampAfter=canceled["status"]["timestamp"]) == [ids[0]]
    assert admin.call("ListTasks", pageToken="nonsense") == INVALID_PARAMS
    assert admin.send("1", taskId=ids[0]) == admin.call("SubscribeToTask", id=ids[0]) == UNSUPPORTED


def test_unanswered_questions_end_and_old_tasks_are_deleted(any_crew):
    admin = any_crew.agent("admin")
    oldest, *_, newest = [admin.send(UNSURE) for _ in range(MAX_WAITING + 1)]
    assert state_of(admin.call("GetTask", id=oldest["id"])) == "canceled"

    any_crew.site.clock.advance(TIME_TO_REPLY.total_seconds())
    assert "No reply came" in text_in(admin.once_it_is(newest, "canceled"))

    any_crew.site.clock.advance(KEPT.total_seconds())
    assert eventually(lambda: not any_crew.site.sql("SELECT id FROM inquiries"))


@pytest.mark.parametrize(("cause", "state"), [("canceled", "canceled"), ("stopped", "failed")])
def test_work_stops_once_its_task_is_canceled_or_has_lapsed(crew, cause, state):
    work = Endless()
    task = crew.agent("member", crew.replica(work)).use("any", wait=False)
    elsewhere = crew.agent("member")

    if state == "canceled":
        elsewhere.call("CancelTask", id=task["id"])
    else:
        crew.site.clock.advance(LEASE_SECONDS)

    assert work.stopped.wait(60)
    assert cause in text_in(elsewhere.once_it_is(task, state))


def test_a_shutdown_ends_its_work_with_that_cause(crew):
    with orchestrator(crew.home, Endless()) as url:
        task = crew.agent("member", url).use("any", wait=False)

    ended = crew.agent("member").call("GetTask", id=task["id"])

    assert (state_of(ended), "shut down" in text_in(ended)) == ("failed", True)
