"""An approver sees what a contract does, or is told plainly what it leaves open."""

import json
from pathlib import Path

import pytest

from sync_hermes.api import contracts as api
from sync_hermes.core.errors import Invalid
from sync_hermes.standalone.contracts.contract import Contract
from sync_hermes.standalone.contracts.modes import sha256_of
from sync_hermes.standalone.contracts.receipt import Receipt
from tests.support.console import Visitor
from tests.support.contracts import contract
from tests.support.remote import delegate, refused
from tests.support.site import command

CHANGE = {"operation": "Restart it", "rollback": "Start the old one"}
FREE = CHANGE | {"free_terminal": True}
HASH_ONLY = {"recipients": ["bo@example.com"], "content_sha256": sha256_of("Hi"), "most_actions": 1}
MAIL = HASH_ONLY | {"content": "Hi"}
PATCH = {"repository": "shop", "worktree": "fix"}
READ = {"account": "work", "query": "is:unread", "most_items": 2, "purpose": "Triage"}


def job(limits, **more):
    return {"schedule": "1h", "limits": {"most_runs": 1, **limits}, **more}


@pytest.fixture
def plan(tmp_path, sqlite_site):
    """Returns the arguments that plan a contract for a remote that is never contacted."""
    delegate("remote", "add", "box", "--ssh", "127.0.0.1", "--ssh-config", "/dev/null")
    task, bound = tmp_path / "task.md", tmp_path / "manifest.json"
    task.write_text("Look around. " * 40 + "Then empty the queue.")

    def words(mode, manifest):
        bound.write_text(json.dumps(manifest))
        terms = ("--remote", "box", "--title", "A job", "--mode", mode, "--target", "hermes")
        return ("plan", *terms, "--task-file", task, "--action-manifest", bound)

    return words


@pytest.mark.parametrize(
    ("mode", "manifest", "cause"),
    [
        ("INFRA_CHANGE", CHANGE, "must list its `commands`"),
        ("EXTERNAL_ACTION", HASH_ONLY, "cannot read a hash"),
        ("EXTERNAL_ACTION", HASH_ONLY | {"commands": ["true"]}, "cannot read a hash"),
        ("EXTERNAL_ACTION", MAIL | {"commands": ["himalaya message send < a.eml"]}, "whose text"),
        ("EXTERNAL_ACTION", MAIL | {"commands": ["cat a | /usr/bin/mail bo"]}, "whose text"),
        ("EXTERNAL_ACTION", MAIL | {"commands": ["hermes send --to x 'Hi and"]}, "whose text"),
        ("SCHEDULED_AUTONOMY", job({"deliver": "email"}), "needs its `prompt`"),
        ("SCHEDULED_AUTONOMY", job({"toolsets": ["terminal"]}), "needs its `prompt`"),
    ],
)
def test_a_contract_that_hides_what_it_does_is_not_entered(sqlite_site, mode, manifest, cause):
    with pytest.raises(Invalid, match=cause):
        sqlite_site.operator.call(api.REGISTER_CONTRACT, contract=contract(mode, manifest).text)

    assert sqlite_site.operator.call(api.LIST_CONTRACTS).total == 0


@pytest.mark.parametrize(
    ("mode", "manifest", "warning"),
    [
        ("INFRA_CHANGE", FREE, "This grants a free terminal."),
        ("INFRA_CHANGE", CHANGE | {"commands": ["true"]}, "Only the listed commands bind"),
        ("PREPARE_PATCH", PATCH | {"commands": ["make test"]}, "can amount to a free terminal"),
        ("PREPARE_PATCH", PATCH, None),
        ("PRIVATE_READ", READ | {"commands": ["notmuch show"]}, "that they only read"),
        ("EXTERNAL_ACTION", MAIL, None),
        ("EXTERNAL_ACTION", MAIL | {"commands": ["mail bo <content.txt"]}, "to the recipients"),
        ("EXTERNAL_ACTION", MAIL | {"commands": ["gmail reply 7 --body=Hi"]}, "to the recipients"),
        ("EXTERNAL_ACTION", MAIL | {"commands": ["khal new today mail"]}, "to the recipients"),
        ("EXTERNAL_ACTION", MAIL | {"attachments_sha256": ["0" * 64]}, "files that are not shown"),
        ("SCHEDULED_AUTONOMY", job({"toolsets": ["file"]}, prompt="Go"), "a free terminal at each"),
        ("SCHEDULED_AUTONOMY", job({"deliver": "email"}, prompt="Go"), "nobody reads it first"),
        ("SCHEDULED_AUTONOMY", job({}), "writes the job's prompt"),
        ("SCHEDULED_AUTONOMY", job({}, job_id="a"), "keeps what is not named"),
    ],
)
def test_the_console_says_what_a_manifest_leaves_open(sqlite_site, mode, manifest, warning):
    asked = contract(mode, manifest, approval="signed", owner="mara")
    sqlite_site.agent("mara").call(api.REGISTER_CONTRACT, contract=asked.text)

    page = Visitor.signed_in(sqlite_site, "mara").open(f"/contracts/{asked.id}")

    assert (warning or "This is what binds the run") in page.text
    assert ("This is what binds the run" in page.text) == (warning is None)
    assert "approve" in page.values("_action")


def test_a_free_terminal_is_in_the_hash_the_terminal_and_the_phrase(plan):
    assert "must list its `commands`" in refused(*plan("INFRA_CHANGE", CHANGE)).stderr
    shown = command("delegate", *plan("INFRA_CHANGE", FREE)).stdout
    planned = delegate(*plan("INFRA_CHANGE", FREE))
    approve = ("approve", "--contract", planned["contract"], "--phrase")
    usual = f"APPROVE HERMES {planned['task_id']} {planned['sha256'][:12]}"

    assert "This grants a free terminal." in shown
    assert "Then empty the queue." in shown
    assert "This grants a free terminal." in planned["warnings"][0]
    assert json.loads(Path(planned["contract"]).read_text())["manifest"]["free_terminal"] is True
    assert planned["approval_phrase"] == f"{usual} WITH A FREE TERMINAL"
    assert "exact" in refused(*approve, usual).stderr
    assert delegate(*approve, planned["approval_phrase"])["receipt_id"]


@pytest.mark.parametrize(
    ("mode", "manifest", "said"),
    [("INFRA_CHANGE", CHANGE, "grants a free terminal"), ("EXTERNAL_ACTION", HASH_ONLY, "bo@")],
)
def test_one_that_an_earlier_release_stored_opens_and_can_only_be_declined(
    site, monkeypatch, mode, manifest, said
):
    asked = contract(mode, manifest, approval="signed", owner="mara")
    with monkeypatch.context() as earlier:  # That release wrote the same rows, with no such check.
        earlier.setattr(Contract, "check_is_explicit", lambda _: None)
        site.agent("mara").call(api.REGISTER_CONTRACT, contract=asked.text)
    mara, address = Visitor.signed_in(site, "mara"), f"/contracts/{asked.id}"

    page = mara.open(address)

    assert (said in page.text, "must be planned again" in page.text) == (True, True)
    assert "approve" not in page.values("_action")
    human = site.http(site.key("mara", human=True))
    assert human.post(f"{address}/approve", json={"sha256": asked.sha256}).status_code == 422
    assert site.operator.call(api.WITHDRAW_CONTRACT, id=asked.id).state == "cancelled"


def test_the_worker_refuses_an_unsaid_free_terminal_though_it_has_a_receipt(box, sqlite_site):
    terms = json.loads(Path(box.plan("INFRA_CHANGE", FREE)["contract"]).read_text())
    text = json.dumps(terms | {"manifest": CHANGE})
    receipt = Receipt.issue(sha256_of(text), sqlite_site.clock(), None)

    reply = box.tell_worker("submit", contract=text, sha256=sha256_of(text), receipt=receipt.text)

    assert "must list its `commands`" in reply["error"]
    assert not list(box.root.glob("state/tasks/*"))
