"""No sensitive contract runs without a receipt: the client checks that, and then the worker."""

import json
import re
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path

import pytest

from sync_hermes.api import contracts as api
from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.ledger.waiting import GET_WAITING
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from sync_hermes.standalone.contracts.contract import Contract
from sync_hermes.standalone.contracts.receipt import Receipt
from tests.support.remote import delegate, refused, script, wait_for
from tests.support.site import command

# A contract that is accepted and then ends at once, since its repository does not exist.
PATCH = {"repository": "absent", "worktree": "fix"}
LOOK = {"purpose": "Look", "commands": ["uptime"]}
BLOCKED = {"status": "BLOCKED_APPROVAL"}


def submit_is_blocked(planned, **options):
    done = refused("submit", "--contract", planned["contract"], **options)
    assert json.loads(done.stdout) == BLOCKED
    return done.stderr


def rewrite(planned, old, new):
    path = Path(planned["contract"])
    path.chmod(0o600)
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def sent(contract, receipt=None, signature=None):
    text = contract if isinstance(contract, str) else Path(contract["contract"]).read_text()
    named = {"contract": text, "sha256": sha256(text.encode()).hexdigest()}
    return named | {"receipt": receipt and receipt.text, "signature": signature}


def receipt_for(planned, minutes_ago=0, approver=None):
    at = datetime.now(UTC) - timedelta(minutes=minutes_ago)
    return Receipt.issue(planned["sha256"], at, approver)


def test_with_no_team_service_or_reachable_remote_a_contract_is_planned_and_approved(machine):
    delegate("remote", "add", "box", "--ssh", "127.0.0.1", "--port", 1, "--ssh-config", "/dev/null")
    planned, other = (machine.plan("INFRA_OBSERVE", LOOK) for _ in "ab")
    path, phrase = Path(planned["contract"]), planned["approval_phrase"]

    assert sha256(path.read_bytes()).hexdigest() == planned["sha256"]
    assert re.fullmatch(rf"APPROVE HERMES hdt-\w+ {planned['sha256'][:12]}", phrase)
    assert (json.loads(path.read_text())["manifest"], path.stat().st_mode & 0o777) == (LOOK, 0o400)
    assert "has not approved" in submit_is_blocked(planned)
    assert delegate("status", "--task-id", planned["task_id"])["status"] == "BLOCKED_APPROVAL"
    for wrong in ("yes", phrase.lower(), f"{phrase}.", phrase[:-1], other["approval_phrase"]):
        assert "exact" in refused("approve", "--contract", path, "--phrase", wrong).stderr

    assert machine.approve(planned)["receipt_id"]
    assert "gave no reply" in refused("submit", "--contract", path).stderr
    submit_is_blocked(other)

    rewrite(planned, "uptime", "reboot")
    assert "Any change" in submit_is_blocked(planned)
    assert "Any change" in refused("approve", "--contract", path, "--phrase", phrase).stderr
    rewrite(planned, "reboot", "uptime")
    rewrite(planned, "\n", "\r\n")
    submit_is_blocked(planned)
    rewrite(planned, "{", "")
    submit_is_blocked(planned)

    machine.approve(other)
    assert delegate("cancel", "--task-id", other["task_id"])["status"] == "CANCELED"
    assert "withdrawn" in submit_is_blocked(other)
    assert "Depth is one" in refused("list", env={"SYNC_RUN_MARK": "1"}).stderr


def test_the_client_refuses_an_expired_receipt(box, sqlite_site):
    planned = box.plan("PREPARE_PATCH", PATCH)
    sqlite_site.clock.advance(-31 * 60)
    named = {"id": planned["task_id"], "sha256": planned["sha256"]}
    sqlite_site.operator.call(api.ACCEPT_PHRASE, **named, phrase=planned["approval_phrase"])

    assert "expired" in submit_is_blocked(planned)
    assert box.run(planned)["status"] == "BLOCKED"


def test_the_worker_checks_hash_allowlists_and_receipt_for_itself(box):
    planned, other = (box.plan("PREPARE_PATCH", PATCH) for _ in "ab")
    receipt, text = receipt_for(planned), Path(planned["contract"]).read_text()
    for envelope, why in (
        (sent(planned), "no receipt"),
        (sent(other, receipt), "another contract"),
        (sent(planned, receipt) | {"contract": text.replace("Do it", "Undo it")}, "of that hash"),
        (sent(planned, receipt_for(planned, minutes_ago=31)), "expired"),
        (sent(planned, receipt_for(planned, minutes_ago=-60)), "lasts longer"),
        (sent(planned, replace(receipt, id="../../x")), "receipt's id"),
    ):
        assert why in box.tell_worker("submit", **envelope)["refused"]
    for old, new, why in (
        ('"target": "hermes"', '"target": "billing"', "does not allow the target"),
        ('"skills": []', '"skills": ["himalaya"]', "does not allow the skill"),
        ('"skills": []', '"skills": ["claude-code"]', "never allowed"),
        ('"name": "box"', '"name": "other"', "not for the remote"),
        (f'"host": "{box.identity["host"]}"', '"host": "other"', "another host"),
        ('"approval": "phrase"', '"approval": "none"', "does not fit"),
        ('"depth": 1', '"depth": 2', "depth"),
    ):
        forged = sent(text.replace(old, new))
        assert (
            why
            in box.tell_worker("submit", **forged | {"receipt": receipt_for(forged).text})["error"]
        )
    assert "task id" in box.tell_worker("result", task_id="../receipts")["error"]
    assert not list(box.root.glob("state/*/[hr]*"))

    assert box.tell_worker("submit", **sent(planned, receipt))["repeated"] is False

    replayed = replace(receipt, contract_sha256=other["sha256"])
    assert "is spent" in box.tell_worker("submit", **sent(other, replayed))["refused"]
    changed = sent(text.replace("Do it", "Undo it"))
    assert "other terms" in box.tell_worker("submit", **changed)["refused"]

    # A contract must not run after a cancel that arrived first, or after its folder is pruned.
    assert "has no task" in box.tell_worker("cancel", task_id=other["task_id"])["error"]
    folder = box.root / "state/tasks" / planned["task_id"]
    wait_for((folder / "envelope.json").exists)
    shutil.rmtree(folder)
    for closed in (planned, other):
        reply = box.tell_worker("submit", **sent(closed, receipt_for(closed)))
        assert "has run or was canceled" in reply["error"]


def test_a_signed_remote_takes_only_its_owners_approval(machine, site):
    for person in ("ada", "bo"):
        site.operator.call(ADD_MEMBER, team="crew", person=person)
    keys = {
        "agent": site.key("ada", scopes=["ledger"]),
        "ada": site.key("ada", human=True),
        "bo": site.key("bo", human=True),
    }
    by = {who: {"env": {"SYNC_URL": site.url, "SYNC_API_KEY": key}} for who, key in keys.items()}
    assert "another user" in refused("remote", "add", "x", "--ssh=x", "--approval=signed").stderr
    machine.add("--owner", "ada", "--approval", "signed", **by["agent"])
    machine.install()
    planned = machine.plan("PREPARE_PATCH", PATCH, **by["bo"])
    approve = ("approve", "--contract", planned["contract"], "--phrase", planned["approval_phrase"])
    named = {"id": planned["task_id"], "sha256": planned["sha256"]}

    assert "human key" in refused(*approve, **by["agent"]).stderr
    assert "Only the owner" in refused(*approve, **by["bo"]).stderr
    typed = {"sha256": planned["sha256"], "phrase": planned["approval_phrase"]}
    assert (
        site.http(keys["agent"]).post(f"/contracts/{named['id']}/phrase", json=typed).status_code
        == 403
    )
    [waits] = site.operator.call(GET_WAITING, person="ada").items
    assert (waits.kind, waits.id, "Do it." in site.dump()) == ("contract", named["id"], False)
    submit_is_blocked(planned, **by["bo"])

    # An agent can make Bo the owner in a contract of its own, and so get a real signature.
    text = Path(planned["contract"]).read_text()
    bos = Contract.read(text.replace('"ada"', '"bo"').replace(named["id"], "hdt-" + "0" * 16))
    site.http(keys["bo"]).post("/contracts", json={"contract": bos.text}).raise_for_status()
    held = site.http(keys["bo"]).post(f"/contracts/{bos.id}/approve", json={"sha256": bos.sha256})
    signature = held.json()["signature"]
    assert "not for the remote" in machine.tell_worker("submit", **sent(bos.text))["error"]
    for forged in (None, signature):
        envelope = sent(planned, receipt_for(planned, approver="ada"), forged)
        assert "has signed" in machine.tell_worker("submit", **envelope)["refused"]

    delegate(*approve, **by["ada"])
    delegate("submit", "--contract", planned["contract"], **by["bo"])
    delegate("status", "--task-id", named["id"], "--wait", 60, **by["bo"])

    report = delegate("report", "--task-id", named["id"], **by["bo"])
    assert "signature" in " ".join(report["verified"])
    assert site.operator.call(GET_WAITING, person="ada").total == 0


def test_a_contract_is_for_its_requester_and_an_owner_whom_they_know(machine, sqlite_site):
    ada, bo = sqlite_site.agent("ada"), sqlite_site.agent("bo", team="others")
    machine.add("--owner", "bo")
    text = Path(machine.plan("INFRA_OBSERVE", LOOK)["contract"]).read_text()
    by_phrase = re.sub(r"hdt-\w+", "hdt-" + "1" * 16, text)

    with pytest.raises(Invalid, match="neither you nor"):
        ada.call(api.REGISTER_CONTRACT, contract=by_phrase.replace('"phrase"', '"signed"'))
    held = ada.call(api.REGISTER_CONTRACT, contract=by_phrase)
    with pytest.raises(NotFound):
        bo.call(api.GET_CONTRACT, id=held.id)
    for news, state in (("RUNNING", "running"), ("COMPLETED", "needs_review"), ("QUEUED",) * 2):
        noted = ada.call(api.NOTE_CONTRACT, id=held.id, status=news)
        assert noted.state == ("needs_review" if news == "QUEUED" else state)

    declined = ada.call(api.REGISTER_CONTRACT, contract=by_phrase.replace("1" * 16, "2" * 16))
    ada.call(api.WITHDRAW_CONTRACT, id=declined.id)
    with pytest.raises(Conflict, match="withdrawn"):  # The last step before it is sent.
        ada.call(api.NOTE_CONTRACT, id=declined.id)


def test_a_wrong_identity_or_host_key_stops_everything(machine, sqlite_site, tmp_path):
    local = script(tmp_path / "bin/hermes", f"#!/bin/sh\ntouch {tmp_path}/ran")
    assert machine.add()["host"] is None
    assert "has no worker" in refused("doctor").stderr
    machine.install()
    assert delegate("remote", "show", "box").items() >= machine.identity.items()

    for part in ("host", "user"):
        delegate("remote", "set", "box", f"--{part}", "another")
        submit = ("submit", "--contract", machine.plan()["contract"])
        for words in (submit, ("doctor",), ("deployment-plan", "--remote", "box")):
            path = {"PATH": f"{local.parent}:/usr/bin:/bin"}
            assert "answered as" in refused(*words, env=path).stderr
        delegate("remote", "set", "box", f"--{part}", machine.identity[part])
    assert "has changed since" in refused(*submit).stderr
    wrong = json.loads(machine.envelope("doctor")) | {"expect": {"host": "a", "user": "b"}}
    assert "Nothing was done" in machine.tell_worker(**wrong)["error"]

    (machine.folder / "known_hosts").write_text("")
    machine.ssh_config.write_text("StrictHostKeyChecking no\n" + machine.ssh_config.read_text())
    assert "host key" in refused("doctor").stderr
    assert not list(machine.root.glob("state/tasks/*"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("add", "../up", "--ssh", "a"), "letters, digits"),
        (("add", "new", "--ssh=-oProxyCommand=x"), "host or an alias"),
        (("add", "new", "--ssh", "a", "--worker-path", "a;b"), "a path of"),
        (("add", "new", "--ssh", "a", "--worker-path", "~/"), "a path of"),
        (("add", "new", "--ssh", "a", "--port", 0), "from 1 to 65,535"),
        (("add", "BOX", "--ssh", "a"), "There is a remote"),
        (("allow", "box", "--mode", "report_only", "--skill", "model-router"), "never allowed"),
        (("show", "absent"), "remote add absent"),
    ],
)
def test_a_bad_remote_is_refused_and_changes_nothing(words, cause):
    added = delegate("remote", "add", "box", "--ssh", "a")

    assert cause in refused("remote", *words).stderr
    assert delegate("remote", "list") == {"remotes": [added]}
    assert "INFRA_CHANGE" in command("delegate", "remote", "show", "box").stdout
