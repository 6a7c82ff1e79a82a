"""A contract whose submit got no reply. Hermes and sshd are real, and the model is scripted."""

import os
import shutil

import pytest

from sync_hermes.api import contracts as api
from sync_hermes.core.errors import Conflict, Forbidden
from tests.support.console import Visitor
from tests.support.contracts import contract
from tests.support.remote import DONE, delegate, refused, script, wait_for
from tests.support.site import command

UNKNOWN = "Sent, outcome unknown"


def submit_unheard(box, planned, *, arrives):
    """Submits through an `ssh` that drops the reply, or the request itself."""
    ssh = f'printf %s "$sent" | {shutil.which("ssh")} "$@"'
    dropping = script(
        box.folder / "bin/ssh",
        f"""#!/bin/sh
sent=$(cat)
case "$sent" in
  *'"action": "submit"'*) {f"{ssh} > /dev/null" if arrives else ":"}; exit 255 ;;
  *) {ssh} ;;
esac
""",
    )
    path = {"PATH": f"{dropping.parent}:{os.environ['PATH']}"}
    assert "gave no reply" in refused("submit", "--contract", planned["contract"], env=path).stderr
    return planned["task_id"]


def test_one_that_ran_is_never_called_unsubmitted_or_withdrawn(box, sqlite_site):
    box.model.script, operator = [DONE], sqlite_site.operator
    task_id = submit_unheard(box, box.plan(), arrives=True)
    wait_for((box.root / "state/tasks" / task_id / "envelope.json").exists)

    assert UNKNOWN in command("delegate", "list").stdout
    with pytest.raises(Conflict, match="may have run"):
        operator.call(api.WITHDRAW_CONTRACT, id=task_id)
    in_the_ledger = operator.call(api.GET_CONTRACT, id=task_id).task
    assert "delegate cancel" in command("task", "cancel", in_the_ledger, check=False).stderr
    assert delegate("cancel", "--task-id", task_id)["status"] == "COMPLETED"
    assert operator.call(api.GET_CONTRACT, id=task_id).state == "needs_review"


def test_nor_is_one_whose_folder_was_deleted_on_the_remote(box):
    task_id = submit_unheard(box, box.plan(), arrives=True)
    wait_for((box.root / "state/tasks" / task_id / "envelope.json").exists)
    shutil.rmtree(box.root / "state/tasks" / task_id)

    assert "may have run" in refused("cancel", "--task-id", task_id).stderr
    assert UNKNOWN in command("delegate", "list").stdout


def test_one_that_never_arrived_is_withdrawn_once_the_worker_says_so(box):
    planned = box.plan()
    task_id = submit_unheard(box, planned, arrives=False)

    assert delegate("cancel", "--task-id", task_id)["status"] == "CANCELED"

    [listed] = delegate("list")["contracts"]
    assert (listed["state"], listed["sent_at"]) == ("cancelled", None)
    assert "withdrawn" in refused("submit", "--contract", planned["contract"]).stderr


def test_the_console_says_that_it_may_have_run_and_offers_no_withdrawal(site):
    asked = contract(approval="signed", owner="mara")
    owners_agent, agent = site.agent("mara"), site.agent("bo")
    agent.call(api.REGISTER_CONTRACT, contract=asked.text)
    mara, address = Visitor.signed_in(site, "mara"), f"/contracts/{asked.id}"
    with pytest.raises(Conflict, match="before it is approved"):
        agent.call(api.NOTE_CONTRACT, id=asked.id)
    human = site.http(site.key("mara", human=True))
    human.post(f"{address}/approve", json={"sha256": asked.sha256}).raise_for_status()
    assert "Not submitted" in mara.open("/contracts").text
    assert "withdraw" in mara.open(address).values("_action")

    agent.call(api.NOTE_CONTRACT, id=asked.id)

    assert UNKNOWN in mara.open("/contracts").text
    assert "may have run" in mara.open(address).text
    assert "withdraw" not in mara.open(address).values("_action")
    assert human.post(f"{address}/withdraw", json={}).status_code == 409
    with pytest.raises(Forbidden, match="Only its requester"):
        owners_agent.call(api.WITHDRAW_CONTRACT, id=asked.id, never_arrived=True)
