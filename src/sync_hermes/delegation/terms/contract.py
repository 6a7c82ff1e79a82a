"""A contract is a file, and its hash is that of the file's bytes."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from sync_hermes.core.errors import Invalid
from sync_hermes.delegation.terms.modes import MODES, Mode, check_manifest, sha256_of
from sync_hermes.delegation.terms.shapes import (
    NAME,
    fields,
    list_of,
    number,
    one_of,
    read_json,
    text,
)
from sync_hermes.delegation.terms.workflows import WORKFLOWS

FORMAT = 1
LONGEST_TASK = 1_000_000
MOST_MEGABYTES = 16  # Of the file, in which a character can take twelve bytes.
TASK_ID = text(40, "hdt-[0-9a-f]{16}", "like hdt-0123456789abcdef")


class Approval(StrEnum):
    NONE = "none"
    PHRASE = "phrase"
    SIGNED = "signed"


_SHAPE = fields(
    {
        "format": number(FORMAT, FORMAT),
        "id": TASK_ID,
        "title": text(200),
        "remote": fields(
            {"name": NAME, "ssh": text(320)},
            {"port": number(1, 65_535), "host": text(320), "user": text(320)},
        ),
        "mode": one_of(*Mode),
        "target": NAME,
        "skills": list_of(NAME, most=20),
        "approval": one_of(*Approval),
        "owner": text(200),
        "requesting_agent": text(200),
        "planned_at": text(40),
        "depth": number(1, 1),
        "max_turns": number(1, 500),
        "seconds": number(1, 86_400),
        "task": text(LONGEST_TASK),
    },
    {
        "acceptance": text(100_000),
        "manifest": lambda value, name: None,  # Its shape is its mode's.
        "workflow": one_of(*WORKFLOWS),
    },
)


@dataclass(frozen=True, kw_only=True)
class Contract:
    text: str  # The file, whole. All the rest is read from it.
    id: str
    title: str
    remote: dict[str, Any]
    mode: Mode
    target: str
    skills: list[str]
    approval: Approval
    owner: str
    requesting_agent: str
    planned_at: str
    max_turns: int
    seconds: int
    task: str
    acceptance: str
    manifest: dict[str, Any]
    workflow: str | None

    @classmethod
    def write(cls, **terms: object) -> Self:
        """In ASCII, so that no character in it can hide from whoever reads the file."""
        return cls.read(json.dumps({"format": FORMAT, "depth": 1, **terms}, indent=2) + "\n")

    @classmethod
    def read(cls, written: str) -> Self:
        terms = read_json(written, "The contract")
        _SHAPE(terms, "contract")
        mode, approval = Mode(terms["mode"]), Approval(terms["approval"])
        check_manifest(mode, terms.get("manifest"))
        if mode.needs_approval == (approval is Approval.NONE):
            raise Invalid(f"The contract's approval does not fit {mode}.")
        if terms.get("workflow") and mode not in (Mode.REPORT_ONLY, Mode.PRIVATE_READ):
            raise Invalid("A workflow only drafts, so its mode is REPORT_ONLY or PRIVATE_READ.")
        del terms["format"], terms["depth"]
        read = {
            "mode": mode,
            "approval": approval,
            "acceptance": terms.get("acceptance") or "",
            "manifest": terms.get("manifest") or {},
            "workflow": terms.get("workflow"),
        }
        return cls(text=written, **terms | read)

    @property
    def sha256(self) -> str:
        return sha256_of(self.text)

    @property
    def phrase(self) -> str:
        return phrase_for(self.id, self.sha256)

    @property
    def may(self) -> str:
        return MODES[self.mode].may


def phrase_for(contract_id: str, sha256: str) -> str:
    return f"APPROVE HERMES {contract_id} {sha256[:12]}"
