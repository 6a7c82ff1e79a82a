"""Decides a finished run's status. A run succeeds only if its last line says so."""

import re
from typing import Any, NamedTuple

from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import shorten
from sync_hermes.standalone.contracts.contract import Contract
from sync_hermes.standalone.contracts.protocol import SELF_REPORTED, Status
from sync_hermes.standalone.contracts.shapes import read_json
from sync_hermes.standalone.contracts.workflows import WORKFLOWS
from sync_hermes.standalone.runner import Ending, Outcome
from sync_hermes.standalone.runner.final_lines import labelled_value, value_on_last_line
from sync_hermes.standalone.worker.hermes import lacks_auth

NO_AUTH = "Hermes's provider did not accept its credentials. Sign in again on the remote."


class Verdict(NamedTuple):
    status: Status
    blocker: str = ""
    acceptance: str = ""  # As the run claims it.
    draft: Any = None


_UNANSWERED = {
    Ending.CANCELLED: Verdict(Status.CANCELED, "It was canceled."),
    Ending.TIMED_OUT: Verdict(Status.TIMED_OUT, "It ran past the contract's time limit."),
    Ending.OUT_OF_TURNS: Verdict(Status.PARTIAL, "It ran out of turns."),
    Ending.TOO_LONG: Verdict(Status.FAILED_FORMAT, "Its answer was too long to take."),
    Ending.NO_TOOLS: Verdict(
        Status.BLOCKED, "That Hermes lacks this mode's tools. See `hermes tools` on the remote."
    ),
    Ending.MODEL_ERROR: Verdict(Status.FAILED, "Its model gave no whole answer."),
    Ending.NOT_STARTED: Verdict(Status.FAILED, "Hermes did not start. The evidence has its log."),
    Ending.CRASHED: Verdict(Status.FAILED, "Hermes crashed. The evidence has its log."),
}


def verdict_on(outcome: Outcome, contract: Contract) -> Verdict:
    if lacks_auth(outcome):
        return Verdict(Status.BLOCKED_AUTH, NO_AUTH)
    if outcome.ending is not Ending.ANSWERED:
        return _UNANSWERED[outcome.ending]
    if (said := value_on_last_line(outcome.text, "STATUS")) not in SELF_REPORTED:
        return Verdict(Status.FAILED_FORMAT, "Its answer did not end with a STATUS line.")
    blocker, acceptance = (labelled_value(outcome.text, it) for it in ("BLOCKER", "ACCEPTANCE"))
    verdict = Verdict(
        Status(said), "" if blocker.lower().strip(" .") == "none" else blocker, acceptance
    )
    if not (contract.workflow and verdict.status in (Status.COMPLETED, Status.PARTIAL)):
        return verdict
    try:
        return verdict._replace(draft=_draft_in(outcome.text, contract))
    except Invalid as error:
        return Verdict(Status.FAILED_FORMAT, shorten(str(error), 300))


def _draft_in(answer: str, contract: Contract) -> Any:
    assert contract.workflow
    _, opening, rest = answer.partition("```json")
    if not opening:
        raise Invalid("Its answer holds no draft in a json block.")
    draft = read_json(rest.rpartition("```")[0], "The draft")
    WORKFLOWS[contract.workflow].shape(draft, "draft")
    handles = " ".join(one for it in draft.get("decisions", ()) for one in it["evidence"])
    last_line = contract.task.count("\n") + 1
    if any(not 0 < int(cited) <= last_line for cited in re.findall(r"\bL(\d{1,9})\b", handles)):
        raise Invalid("The draft cites a line that the payload does not have.")
    return draft
