"""Ends a task: stores the full result under its hash, and a redacted envelope for the client."""

import json
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import SyncError
from sync_hermes.core.files import replace_file
from sync_hermes.core.text import shorten
from sync_hermes.standalone.contracts.modes import sha256_of
from sync_hermes.standalone.contracts.protocol import Status
from sync_hermes.standalone.runner import Outcome
from sync_hermes.standalone.runner.descendants import kill_marked
from sync_hermes.standalone.worker import hermes, worktree
from sync_hermes.standalone.worker.cleaner import Cleaner
from sync_hermes.standalone.worker.gates.effects import overall
from sync_hermes.standalone.worker.places import locked
from sync_hermes.standalone.worker.task import Task, now
from sync_hermes.standalone.worker.verdict import Verdict

_MOST_LISTED = 200
_DIED = "The worker's process died. What it had begun may be half done: see the side effects."


def settled(task: Task) -> Status:
    """Returns the task's status. A task whose supervisor died is marked FAILED, and never rerun."""
    if not task.envelope.exists() and not task.is_supervised():
        with locked(task.folder / "settling"):
            if not task.envelope.exists():
                kill_marked(task.admitted["mark"])
                conclude(task, Verdict(Status.FAILED, _DIED))
    return task.status()


def conclude(task: Task, verdict: Verdict, outcome: Outcome | None = None) -> None:
    log = task.logged()
    noted = {name: value for entry in log for name, value in entry.items()}
    calls = _calls_in(log)
    try:
        changes = _changes(noted)
    except SyncError as error:
        changes, unread = None, f"The worktree's changes could not be read. {error}"
        verdict = Verdict(Status.FAILED, f"{verdict.blocker} {unread}".strip())
    if changes and changes.head_moved:
        verdict = Verdict(Status.FAILED, "The worktree's HEAD moved, and no commit was allowed.")
    facts = {
        "task_id": task.contract.id,
        "contract_sha256": task.contract.sha256,
        "status": verdict.status,
        "ended_at": now(),
        "receipt_id": task.admitted["receipt_id"],
        "receipt_is_signed": task.admitted["is_signed"],
        "worker_release": task.places.release.name,
        "hermes_version": noted.get("hermes_version"),
        "tools_offered": noted.get("offered", []),
        "touched": overall(call["touches"] for call in calls),
    }
    said = {
        "answer": outcome.text if outcome else "",
        "draft": verdict.draft,
        "acceptance": verdict.acceptance,
        "blocker": verdict.blocker,
        "changed_files": changes.files[:_MOST_LISTED] if changes else [],
    }
    whole = {"log": log, "hermes_log": outcome and outcome.log, "diff": changes and changes.diff}
    evidence = _keep(task, facts | said | whole)

    home = hermes.path_of(task.places.policy.hermes_home)
    clean = Cleaner(home, (entry for entry in log if "result" in entry)).clean

    def listed(which: list[dict[str, Any]]) -> list[str]:
        """Redacts before shortening, since a key that is cut short is not recognized."""
        return [shorten(clean(f"{it['tool']}: {it['what']}"), 500) for it in which[:_MOST_LISTED]]

    made = [call for call in calls if not call["refusal"]]
    envelope = {
        **facts,
        **clean(said),
        "calls_made": len(made),
        "side_effects": listed([call for call in made if call["has_effect"]]),
        "refused_calls": listed([call for call in calls if call["refusal"]]),
        "worktree": noted.get("worktree"),
        "git_was_read": changes is not None,
        "evidence": evidence,
    }
    replace_file(task.envelope, json.dumps(envelope), secret=True)


def _calls_in(log: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Returns the logged calls. An allowed call that the gate did not confirm counts as refused."""
    unconfirmed = {entry["unconfirmed"] for entry in log if "unconfirmed" in entry}
    stopped = {"refusal": "It is dangerous, and not listed.", "touches": {}}
    calls = (entry for entry in log if "refusal" in entry)
    return [call | stopped if call["what"] in unconfirmed else call for call in calls]


def _changes(noted: dict[str, Any]) -> worktree.Changes | None:
    if "worktree" not in noted:
        return None
    return worktree.changes_in(worktree.Worktree(Path(noted["worktree"]), noted["head"]))


def _keep(task: Task, result: dict[str, Any]) -> dict[str, str]:
    text = json.dumps(result, indent=1) + "\n"
    path = task.places.folder("results") / f"{sha256_of(text)}.json"
    replace_file(path, text, secret=True)
    return {"path": str(path), "sha256": path.stem}
