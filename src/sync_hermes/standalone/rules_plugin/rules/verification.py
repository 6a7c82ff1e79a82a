"""Makes the agent read back what it wrote: both external writes and local edits."""

from dataclasses import dataclass

from ..events import Breach, Outcome, ToolCall, Turn
from ..external_calls import Read, Write, acts_of
from ..steps import http_status, output_of, went_wrong
from ..todo_list import TodoList
from ..unverified import Pending, Unverified
from .base import RuleGroup

_EDITING = ("write_file", "patch")
_READING_BACK = frozenset(
    {"read_file", "search_files", "terminal", "execute_code", "process", "browser_navigate"}
    | {"process_manage"}
)
_NOT_FOUND = ("not found", "404")
_MOST_NAMED = 5


@dataclass
class _Edits:
    are_unread: bool = False


class Verification(RuleGroup):
    def begin(self, turn: Turn) -> None:
        turn.session.state(_Edits).are_unread = False
        goes_on = bool(turn.session.state(TodoList).having("in_progress"))
        unverified = turn.session.state(Unverified)
        unverified.drop(lambda one: one.is_reported and not (goes_on and one.holds_item))

    def observe(self, call: ToolCall, outcome: Outcome) -> str | None:
        if call.name in _READING_BACK or (call.name in _EDITING and not outcome.failed):
            call.turn.session.state(_Edits).are_unread = call.name in _EDITING
        if not call.turn.rules["coordination.verification_required"]:
            return None
        return " ".join(map(_note_on, _account_for(call, outcome)[:_MOST_NAMED])) or None

    def before_stop(self, turn: Turn) -> Breach | None:
        if not (turn.rules["directives.read_back"] and turn.session.state(_Edits).are_unread):
            return None
        return Breach(
            "directives.read_back",
            "You have neither read nor run anything since your last edit. Read the changed files "
            "back, or run what uses them. Then give your whole answer again.",
        )

    def amend(self, turn: Turn, answer: str) -> str | None:
        writes = [one for one in turn.session.state(Unverified).writes if not one.is_reported]
        if not writes:
            return None
        for one in writes:
            one.is_reported = True
        more = f"; and {len(writes) - _MOST_NAMED} more" if len(writes) > _MOST_NAMED else ""
        return f"Not verified by reading back: {'; '.join(map(str, writes[:_MOST_NAMED]))}{more}."


def _account_for(call: ToolCall, outcome: Outcome) -> list[Pending]:
    """Records the call's writes and reads. Returns its writes that need a note in the result."""
    if not (acts := acts_of(call, outcome)):
        return []
    unverified, made = call.turn.session.state(Unverified), []
    output, status = output_of(outcome), http_status(call, outcome)
    failed = went_wrong(call, outcome)
    is_missing = status in (404, 410) or (status is None and _says_missing(output, failed))
    for act in acts:
        if isinstance(act, Write) and not failed:
            made.append(Pending.of(act, output, status))
            if not _has_receipt(made[-1]):
                unverified.add(made[-1])
        elif isinstance(act, Read) and (is_missing or not failed):
            _settle(unverified, act, is_missing=is_missing)
    return [one for one in made if one in unverified.writes or _has_receipt(one)]


def _settle(unverified: Unverified, read: Read, *, is_missing: bool) -> None:
    """Drops the writes that this read verifies. A "not found" verifies only a deletion."""

    def is_settled(one: Pending) -> bool:
        deletes = "delete" in one.write.what.lower()
        return one.is_shown_by(read) and (deletes or not is_missing)

    unverified.drop(is_settled)


def _says_missing(output: str, failed: bool) -> bool:
    """Whether the output says "not found". Without `-f`, curl exits with 0 on an error page."""
    start = output[:600].lower()
    if failed:
        return any(sign in start for sign in _NOT_FOUND)
    return any(sign in start for sign in ("404 not found", '"not found"', "error code: 404"))


def _has_receipt(pending: Pending) -> bool:
    """Whether a sent message got an id, which is the only proof that a platform gives."""
    return pending.write.what == "send_message" and bool(pending.handle)


def _note_on(pending: Pending) -> str:
    if _has_receipt(pending):
        return f"External write: {pending}. Report it as accepted by the platform, with that id."
    return (
        f"External write: {pending}. {pending.write.how} Until it is read back, report it as "
        "unverified. Do not repeat it."
    )
