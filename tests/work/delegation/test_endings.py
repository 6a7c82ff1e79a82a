"""Races, faults and the other statuses, over a real sshd in real Hermes. The model is scripted."""

import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.remote import DONE, delegate, is_running, refused, wait_for
from tests.support.scripted_model import calls

# One child leaves the session and loses its parent, and one has no environment.
HANG = "(setsid sleep 300 & echo $! > ~/pids); env -i sleep 300 & echo $! >> ~/pids; wait"
HANGS = {"purpose": "Wait", "commands": ["sh ~/hang.sh"]}


def status(task_id):
    return delegate("status", "--task-id", task_id)["status"]


def hang(box):
    """Starts a hanging contract. Hermes refuses `&` in a command, so a script holds it."""
    (box.home / "hang.sh").write_text(HANG)
    planned = box.plan("INFRA_OBSERVE", HANGS)
    task_id, pids = box.start(planned, calls("terminal", command="sh ~/hang.sh")), box.home / "pids"
    wait_for(lambda: pids.exists() and len(pids.read_text().split()) == 2)
    assert all(map(is_running, pids.read_text().split()))
    return planned, task_id, pids.read_text().split()


def test_racing_and_retried_submits_run_once_and_exit_0_is_no_success(box):
    planned = box.plan("INFRA_OBSERVE", HANGS)
    box.approve(planned)
    box.model.script = ["STATUS: COMPLETED\nAnd one more thing."]

    with ThreadPoolExecutor() as pool:
        racing = [pool.submit(delegate, "submit", "--contract", planned["contract"]) for _ in "ab"]
    result = box.finish(planned["task_id"])
    retried = delegate("submit", "--contract", planned["contract"])

    assert sorted(one.result()["repeated"] for one in racing) == [False, True]
    assert (result["status"], len(box.model.requests)) == ("FAILED_FORMAT", 1)
    assert retried == {"task_id": planned["task_id"], "status": "FAILED_FORMAT", "repeated": True}


def test_a_run_outlives_a_connection_that_drops_before_the_reply(box):
    transcript = box.file("Ada: Shall we ship?\nBo: Yes. I will do it by 2026-03-15.")
    planned = delegate("draft", "call-summary", "--remote", "box", "--payload-file", transcript)
    decision = '{"text": "Ship", "owner": "Bo", "due": "2026-03-15", "evidence": ["L2"]}'
    box.model.script = [f'```json\n{{"summary": "Go.", "decisions": [{decision}]}}\n```\n{DONE}']
    contract = Path(planned["contract"]).read_text()
    sent = box.envelope("submit", contract=contract, sha256=planned["sha256"])

    with subprocess.Popen(box.ssh(), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as half:
        half.stdin.write(sent[:-9].encode())
    assert not list(box.root.glob("state/tasks/*"))
    with subprocess.Popen(box.ssh(), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as ssh:
        ssh.stdin.write(sent.encode())
        ssh.stdin.close()
        while not (box.root / "state/tasks" / planned["task_id"]).exists():
            assert ssh.poll() in (None, 0)
        ssh.kill()

    assert delegate("submit", "--contract", planned["contract"])["repeated"]
    result = box.finish(planned["task_id"])
    assert (planned["mode"], result["status"]) == ("REPORT_ONLY", "COMPLETED")
    assert result["claims"]["draft"]["decisions"][0]["owner"] == "Bo"
    [request] = box.model.requests
    assert "L2: Bo: Yes." in request["messages"][-1]["content"]


def test_cancel_stops_that_task_and_its_children_and_no_other(box):
    delegate("remote", "set", "box", "--runs-at-once", 1)
    box.install()
    _, running, pids = hang(box)
    first, second = (delegate("submit", "--contract", box.plan()["contract"]) for _ in "ab")
    assert [status(running), first["status"], second["status"]] == ["RUNNING", "QUEUED", "QUEUED"]

    assert delegate("cancel", "--task-id", first["task_id"])["status"] == "CANCELED"
    assert (status(running), all(map(is_running, pids))) == ("RUNNING", True)
    box.model.script = ["STATUS: FAILED"]
    assert delegate("cancel", "--task-id", running)["status"] == "CANCELED"

    wait_for(lambda: not any(map(is_running, pids)), 10)
    assert box.finish(second["task_id"])["status"] == "FAILED"
    assert delegate("cancel", "--task-id", second["task_id"])["status"] == "FAILED"
    states = [one["state"] for one in delegate("list")["contracts"]]
    assert states == ["failed", "cancelled", "cancelled"]


def test_a_killed_worker_fails_its_task_leaves_no_child_and_never_runs_it_again(box):
    planned, task_id, pids = hang(box)
    supervisor = subprocess.check_output(["pgrep", "-f", f"worker supervise {task_id}"])

    os.kill(int(supervisor), signal.SIGKILL)

    wait_for(lambda: not any(map(is_running, pids)), 10)
    report = delegate("report", "--task-id", task_id)
    assert (report["status"], report["touched"]["production"]) == ("FAILED", "read")
    assert "process died" in report["blocker"]
    assert delegate("submit", "--contract", planned["contract"])["status"] == "FAILED"
    assert len(box.model.requests) == 1


def test_a_run_past_its_time_is_killed(box):
    never = threading.Event()
    result = box.run(
        box.plan("REPORT_ONLY", None, "--seconds", 2), lambda _: never.wait(30) or DONE
    )
    never.set()

    assert result["status"] == "TIMED_OUT"


def test_expired_credentials_show_only_in_a_live_call(box):
    assert delegate("doctor", "--live")["status"] == "READY"
    assert len(box.model.requests) == 1
    box.model.script = [401] * 5

    assert delegate("doctor")["status"] == "READY"
    assert '"BLOCKED_AUTH"' in refused("doctor", "--live").stdout

    config = box.hermes.home / "config.yaml"
    config.write_text(config.read_text().replace("provider: custom", "provider: openai-codex"))
    assert box.run(box.plan())["status"] == "BLOCKED_AUTH"
    assert box.model.requests == []
