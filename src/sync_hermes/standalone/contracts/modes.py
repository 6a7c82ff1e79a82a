"""The eight contract modes: what each permits, its toolsets, and the shape of its manifest."""

import hashlib
from enum import StrEnum
from typing import Any, NamedTuple

from sync_hermes.core.errors import Invalid
from sync_hermes.standalone.contracts.shapes import (
    NAME,
    SHA256,
    Shape,
    fields,
    list_of,
    number,
    one_of,
    only_true,
    text,
)


class Mode(StrEnum):
    REPORT_ONLY = "REPORT_ONLY"
    RESEARCH_ONLY = "RESEARCH_ONLY"
    PRIVATE_READ = "PRIVATE_READ"
    INFRA_OBSERVE = "INFRA_OBSERVE"
    PREPARE_PATCH = "PREPARE_PATCH"
    INFRA_CHANGE = "INFRA_CHANGE"
    EXTERNAL_ACTION = "EXTERNAL_ACTION"
    SCHEDULED_AUTONOMY = "SCHEDULED_AUTONOMY"

    @property
    def needs_approval(self) -> bool:
        return MODES[self].manifest is not None


class Terms(NamedTuple):
    may: str
    toolsets: tuple[str, ...]
    # A mode with no manifest needs no approval, and runs in safe mode.
    manifest: Shape | None = None


_COMMAND = text(10_000)
_COMMANDS = {"commands": list_of(_COMMAND, 1)}
_PURPOSE = {"purpose": text()}
# Toolsets that a scheduled job may have. None can start an agent or another job.
_OF_A_JOB = one_of("todo", "web", "search", "vision", "file", "terminal", "code_execution")
TOOLSETS_THAT_REACH_ALL = frozenset({"terminal", "code_execution", "file"})

MODES = {
    Mode.REPORT_ONLY: Terms("analyze the payload, and nothing else", ("todo",)),
    Mode.RESEARCH_ONLY: Terms("analyze the payload, and read the public web", ("todo", "web")),
    Mode.PRIVATE_READ: Terms(
        "read a mailbox or calendar, and change nothing",
        ("todo", "terminal"),
        fields(
            {"account": text(320), "query": text(), "most_items": number(1, 500), **_PURPOSE},
            _COMMANDS,
        ),
    ),
    Mode.INFRA_OBSERVE: Terms(
        "observe through a terminal, with the listed commands only",
        ("todo", "terminal"),
        fields(_PURPOSE | _COMMANDS),
    ),
    Mode.PREPARE_PATCH: Terms(
        "write in one Git worktree, with no commit, deploy, restart or outside message",
        ("todo", "file", "terminal"),
        fields(
            {"repository": text(), "worktree": text()},
            {"base": text(200, r"\w[\w./~^-]*", "a branch, tag or commit")} | _PURPOSE | _COMMANDS,
        ),
    ),
    Mode.INFRA_CHANGE: Terms(
        "change a server, container, VM or service",
        ("todo", "terminal"),
        fields(
            {"operation": text(20_000), "rollback": text(20_000)},
            {"free_terminal": only_true} | _PURPOSE | _COMMANDS,
        ),
    ),
    Mode.EXTERNAL_ACTION: Terms(
        "send, publish, or change a calendar or account",
        ("todo", "terminal"),
        fields(
            {
                "recipients": list_of(text(320), 1),
                "content_sha256": SHA256,
                "most_actions": number(1, 100),
            },
            {
                "content": text(200_000),
                "subject": text(),
                "account": text(320),
                "attachments_sha256": list_of(SHA256, most=20),
            }
            | _PURPOSE
            | _COMMANDS,
        ),
    ),
    Mode.SCHEDULED_AUTONOMY: Terms(
        "create or alter one recurring job",
        ("todo", "cronjob"),
        fields(
            {
                "schedule": text(200),
                "limits": fields(
                    {"most_runs": number(1, 100_000)},
                    {"toolsets": list_of(_OF_A_JOB, 1), "deliver": text(500)},
                ),
            },
            {"prompt": text(20_000), "job_id": NAME} | _PURPOSE,
        ),
    ),
}


def sha256_of(content: str) -> str:
    return hashlib.sha256(content.encode(errors="surrogatepass")).hexdigest()


def check_manifest(mode: Mode, manifest: Any) -> None:
    if (shape := MODES[mode].manifest) is None:
        if manifest:
            raise Invalid(f"{mode} takes no manifest, since it can act on nothing.")
        return
    shape(manifest, f"The {mode} manifest")
    if manifest.get("free_terminal") and manifest.get("commands"):
        raise Invalid("The manifest has both `commands` and `free_terminal`. Give one of them.")
    content = manifest.get("content")
    if content and sha256_of(content) != manifest["content_sha256"]:
        raise Invalid("The manifest's content_sha256 is not that of its content. Leave it out.")
