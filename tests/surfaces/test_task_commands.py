import hashlib
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from sync_hermes import client
from tests.support.site import command, command_json, over_mcp
from tests.support.work import EVIDENCE, PLAN


@pytest.fixture
def keys(sqlite_site):
    for person in ("asker", "worker"):
        sqlite_site.agent(person)
    return [sqlite_site.key(person, scopes=["ledger"]) for person in ("asker", "worker")]


def test_a_task_from_request_to_review_on_the_command_line(sqlite_site, keys, tmp_path):
    no_store = {"SYNC_URL": sqlite_site.url, "SYNC_HOME": "/dev/null/unused"}
    asker, worker = (no_store | {"SYNC_API_KEY": key} for key in keys)
    report = tmp_path / "report.txt"
    report.write_text("42 chairs")
    terms = ("--team", "crew", "--capability", "count", "--issue", "https://example.com/7")
    id_ = command_json("task", "create", "Count \x1b[31mchairs", *terms, env=asker)["id"]

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(command, "task", "watch", id_, "--interval", "0.5", env=asker)
        assert "No task" in command("task", "claim", env=worker).stdout
        command("worker", "register", "count", env=worker)
        worker["SYNC_LEASE"] = re.search(
            "SYNC_LEASE=(.+)", command("task", "claim", env=worker).stdout
        )[1]
        command(
            "task",
            "evidence",
            id_,
            "--kind",
            "artifact",
            "--file",
            report,
            "--summary",
            "A count.",
            env=worker,
        )
        command("task", "submit", id_, env=worker)
        assert "waits for your review" in command("task", "waiting", env=asker).stdout
        command("task", "review", id_, "approved", env=asker)

    assert "approved by asker" in watching.result().stdout
    shown = command("task", "show", id_, env=asker).stdout
    assert hashlib.sha256(b"42 chairs").hexdigest()[:20] in shown
    assert "https://example.com/7" in shown
    assert "Count chairs" in command("task", "list", "--state", "completed", env=asker).stdout


def test_a_workflow_and_watching_a_task_that_does_not_complete(tmp_path):
    plan = tmp_path / "plan.json"
    plan.write_text(json.dumps(PLAN))
    command("team", "add-member", "crew", "asker")

    started = command_json("workflow", "start", plan, "--team", "crew")
    command("task", "cancel", started["steps"][0]["id"], "--note", "Not now.")

    assert command("workflow", "show", started["id"]).stdout.count("blocker_failed") == 3
    watched = command("task", "watch", started["steps"][0]["id"], check=False)
    assert (watched.returncode, "ended as cancelled. Not now." in watched.stderr) == (1, True)


def test_a_worker_works_over_mcp_and_a_plain_key_is_not_offered_those_tools(sqlite_site, keys):
    async def names(mcp):
        return {tool.name for tool in (await mcp.list_tools()).tools}

    async def work(mcp):
        await mcp.call_tool("sync_create_task", {"team": "crew", "title": "Do it"})
        claim = (await mcp.call_tool("sync_claim_task")).structured_content
        submission = {"id": claim["task"]["id"], "lease": claim["lease"], "evidence": [EVIDENCE]}
        return await mcp.call_tool("sync_submit_task", submission), await mcp.call_tool(
            "sync_claim_task"
        )

    submitted, nothing = over_mcp(sqlite_site.url, keys[1], work)

    assert submitted.structured_content["state"] == "needs_review"
    assert (nothing.is_error, nothing.structured_content["task"]) == (False, None)
    assert "sync_claim_task" in over_mcp(sqlite_site.url, keys[1], names)
    assert not any("task" in n for n in over_mcp(sqlite_site.url, sqlite_site.key("worker"), names))


def test_the_public_client(sqlite_site, keys):
    with (
        client.Ledger(sqlite_site.url, keys[0]) as asker,
        client.Ledger(sqlite_site.url, keys[1]) as worker,
    ):
        origin = client.ExternalIssue(url="https://example.com/7")
        task = asker.create(
            "crew", "Post it", capabilities=["web"], requires_publication=True, origin=origin
        )
        asker.assign(task.id, "worker")
        worker.register(["web"])
        worker.report_health("healthy")
        worker.ask(task.id, worker.claim().lease, "Where?")
        assert [item.kind for item in asker.waiting().items] == ["question"]
        asker.answer(task.id, "On the blog.")
        worker.fail(task.id, worker.claim(task=task.id).lease, "It is down.", permanent=True)
        asker.reopen(task.id)
        lease = worker.claim(team="crew").lease
        worker.heartbeat(task.id, lease, 60)
        worker.add_evidence(task.id, lease, "artifact", "file:///draft", "A draft.")
        worker.submit(task.id, lease)
        asker.review(task.id, "approved")
        worker.publish(task.id, "https://example.com/post", "Live.")

        assert (asker.get(task.id).state, asker.get(task.id).origin) == (
            client.State.COMPLETED,
            origin,
        )
        assert asker.list(state="completed").total == 1
        with pytest.raises(client.Conflict):
            asker.cancel(task.id)
