"""Runs Hermes 0.19.0 with a scripted model. This tests the plumbing, not a model's behaviour."""

import re

import pytest

from sync_hermes.api.ledger.origins import LIST_INSTANCES
from sync_hermes.api.ledger.tasks import GET_TASK, LIST_TASKS
from sync_hermes.api.ledger.waiting import GET_WAITING
from tests.support.scripted_model import calls, text_of
from tests.support.site import command_json
from tests.support.work import do, review

MARKER = "PERIWINKLE-7731"


@pytest.fixture
def ledger_key(sqlite_site, key):
    return sqlite_site.key("member", scopes=["ledger"])


def only_task(site):
    [task] = site.operator.call(LIST_TASKS).tasks
    return site.operator.call(GET_TASK, id=task.id)


def test_a_conversation_asks_for_work_and_reads_its_result(sqlite_site, ledger_key, hermes):
    site, memories = sqlite_site, hermes.home / "memories"
    memories.mkdir()
    for name in ("USER.md", "MEMORY.md"):
        (memories / name).write_text(f"A private note in {name}: {MARKER}")
    hermes.install(site.url, ledger_key)
    forged = {"type": "hermes_interaction", "conversation_ref": "made-up-by-the-model"}
    asking = calls(
        "mcp__sync__sync_create_task", team="crew", title="Count the chairs", origin=forged
    )

    _, (first, _) = hermes.say(f"Have the chairs counted. By the way, {MARKER}.", asking)

    assert text_of(first, "system").count(MARKER) == 2
    task = only_task(site)
    [instance] = site.operator.call(LIST_INSTANCES).instances
    assert task.origin.model_dump() == {
        "type": "hermes_interaction",
        "tenant_id": "default",
        "user_id": "member",
        "hermes_instance_id": instance.id,
        "persona_id": instance.persona.id,
        "platform_binding_id": None,
        "conversation_ref": hermes.session,
    }

    done = review(site.agent("reviewer"), do(site.agent("worker"), task, note="There are 42."))

    def remember(request):
        [result] = re.findall(r"There are \d+", request["messages"][-1]["content"])[:1]
        assert result in done.memory_writeback
        return calls("memory", action="add", target="memory", content=done.memory_writeback)

    hermes.say(
        "Anything waiting?",
        calls("mcp__sync__sync_get_waiting"),
        remember,
        calls("mcp__sync__sync_dismiss_waiting", ids=[task.id]),
    )

    assert done.memory_writeback in (memories / "MEMORY.md").read_text()
    assert site.operator.call(GET_WAITING, person="member").total == 0
    assert "Count the chairs" in site.dump()
    assert MARKER not in site.dump()
    assert not any(MARKER.encode() in file.read_bytes() for file in site.settings.home.iterdir())


def test_in_a_group_the_owner_can_ask_for_work_and_others_cannot(sqlite_site, ledger_key, hermes):
    hermes.install(sqlite_site.url, ledger_key, "--owner", "telegram:100")
    asking = lambda _: calls("mcp__sync__sync_create_task", team="crew", title="Book a room")  # noqa: E731
    hermes.model.script = [asking, "Done."] * 2

    hermes.on_telegram("200/group", "100/group")

    [instance] = sqlite_site.operator.call(LIST_INSTANCES).instances
    [binding] = instance.bindings
    assert (binding.platform, binding.channel_ref) == ("telegram", "-77")
    assert only_task(sqlite_site).origin.platform_binding_id == binding.id


BOARD = """
from hermes_cli import kanban_db as kanban

board = kanban.connect()
done = kanban.create_task(board, title="Draft", priority=1)
kanban.complete_task(board, done, result="Drafted.")
ready = kanban.create_task(board, title="Edit", body="Cut it by half.", parents=[done], priority=9)
kanban.create_task(board, title="Print", parents=[ready], priority=-1)
kanban.claim_task(board, kanban.create_task(board, title="Order paper"))
kanban.archive_task(board, kanban.create_task(board, title="Dropped"))
board.close()
"""


def test_a_board_that_hermes_wrote_is_imported_and_left_untouched(sqlite_site, hermes):
    hermes.run("python", "-c", BOARD)
    before = (hermes.home / "kanban.db").read_bytes()

    first, second = (
        command_json("task", "import", hermes.home, "--team", "crew") for _ in range(2)
    )

    tasks = sqlite_site.operator.call(LIST_TASKS).tasks
    assert {task.title: (task.state, task.priority) for task in tasks} == {
        "Draft": ("completed", 1),
        "Edit": ("open", 0),
        "Print": ("blocked", 3),
        "Order paper": ("running", 2),
        "Dropped": ("cancelled", 2),
    }
    assert (first["links"], second["unchanged"]) == (2, 5)
    assert (hermes.home / "kanban.db").read_bytes() == before
