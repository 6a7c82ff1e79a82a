"""The warnings that an approver is shown, and the details that a manifest must spell out.

These checks are separate from the manifest's shape, so a stored contract that fails them can still
be read.
"""

import re
import shlex
from contextlib import suppress
from typing import Any

from sync_hermes.standalone.contracts.modes import TOOLSETS_THAT_REACH_ALL, Mode

Manifest = dict[str, Any]

CONTENT_FILE = "content.txt"  # Where the worker puts a manifest's `content`.

_SENDS_A_MESSAGE = re.compile(
    r"(?:^|[|;&(\n]|\bsudo )\s*(?:\S*/)?(?:sendmail|msmtp|swaks|(?:neo)?mutt|mailx?)(?!\S)"
    r"|\b(?:himalaya|gmail|hermes)\s(?:[^|;&\n]*\s)?(?:--)?(?:send|reply|forward)(?!\S)"
)
_NOT_CHECKED = "Only the listed commands bind this run. Nothing checks that they {}."
_OF_COMMANDS = {
    Mode.PRIVATE_READ: _NOT_CHECKED.format("only read, or keep to the account, query and count"),
    Mode.INFRA_OBSERVE: _NOT_CHECKED.format("only observe"),
    Mode.INFRA_CHANGE: _NOT_CHECKED.format("do the operation or the rollback as described"),
    Mode.EXTERNAL_ACTION: _NOT_CHECKED.format("keep to the recipients, subject and content"),
    Mode.PREPARE_PATCH: (
        "This can amount to a free terminal. A listed command may run code that the model has "
        "just written, and that code can do anything that the remote's user can."
    ),
}


def has_free_terminal(mode: Mode, manifest: Manifest) -> bool:
    return mode is Mode.INFRA_CHANGE and not manifest.get("commands")


def left_unsaid(mode: Mode, manifest: Manifest) -> str | None:
    """Returns why this manifest is too vague to approve, or None."""
    if has_free_terminal(mode, manifest) and not manifest.get("free_terminal"):
        return (
            "An INFRA_CHANGE manifest must list its `commands`, or say with "
            '`"free_terminal": true` that its model may run any command.'
        )
    if mode is Mode.EXTERNAL_ACTION:
        if not (content := manifest.get("content")):
            return "An EXTERNAL_ACTION manifest needs `content`: its approver cannot read a hash."
        if any(_sends_other_text(one, content) for one in manifest.get("commands") or ()):
            return (
                "A listed command sends a message whose text is not the manifest's `content`. "
                f"Give it that text as an argument, or have it read the file {CONTENT_FILE}."
            )
    if mode is Mode.SCHEDULED_AUTONOMY and _model_writes_prompt(manifest):
        limits = manifest["limits"]
        if _delivers(limits) or _reaches_all(limits):
            return (
                "A new job that delivers somewhere, or has a terminal, code or files, needs its "
                "`prompt` in the manifest, where its approver can read it."
            )
    return None


def warnings_about(mode: Mode, manifest: Manifest) -> list[str]:
    found = []
    if has_free_terminal(mode, manifest):
        found.append(
            "This grants a free terminal. The model may run commands of its own choosing as the "
            "remote's user, and so read, change or send whatever that user can. The operation "
            "and the rollback are only what it is asked to do."
        )
    if manifest.get("commands"):
        found.append(_OF_COMMANDS[mode])
    if manifest.get("attachments_sha256"):
        found.append(
            "It attaches files that are not shown here, and are known only by their hashes. "
            "Compare each with `sha256sum` of the file that you mean to send."
        )
    return found + (_about_a_job(manifest) if mode is Mode.SCHEDULED_AUTONOMY else [])


def _about_a_job(manifest: Manifest) -> list[str]:
    limits = manifest["limits"]
    found = {
        "This amounts to a free terminal at each of the job's runs. No gate of ours holds them, "
        "and its tools can reach whatever the remote's user can.": _reaches_all(limits),
        "A model writes each message that the job delivers, and nobody reads it first.": (
            _delivers(limits)
        ),
        "The model writes the job's prompt, and you will not see it first.": (
            _model_writes_prompt(manifest)
        ),
        "The job keeps what is not named here, such as its script, or its prompt if none is "
        "given. Read the job on the remote first.": manifest.get("job_id"),
    }
    return [warning for warning, applies in found.items() if applies]


def _model_writes_prompt(manifest: Manifest) -> bool:
    return not (manifest.get("prompt") or manifest.get("job_id"))


def _delivers(limits: Manifest) -> bool:
    return limits.get("deliver") not in (None, "local")


def _reaches_all(limits: Manifest) -> bool:
    return bool(TOOLSETS_THAT_REACH_ALL.intersection(limits.get("toolsets") or ()))


def _sends_other_text(command: str, content: str) -> bool:
    if _SENDS_A_MESSAGE.search(command):
        with suppress(ValueError):  # Unbalanced quotes.
            given = {re.sub(r"^(?:--[\w-]+=|<)", "", word) for word in shlex.split(command)}
            return given.isdisjoint((content, CONTENT_FILE))
        return True
    return False
