"""A delegation contract: a JSON file that is identified by the SHA-256 of its bytes."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from sync_hermes.core.errors import Invalid
from sync_hermes.standalone.contracts import disclosure
from sync_hermes.standalone.contracts.modes import MODES, Mode, check_manifest, sha256_of
from sync_hermes.standalone.contracts.shapes import (
    NAME,
    fields,
    list_of,
    number,
    one_of,
    read_json,
    text,
)
from sync_hermes.standalone.contracts.workflows import WORKFLOWS

FORMAT = 1
LONGEST_TASK = 1_000_000
MOST_MEGABYTES = 16  # Limit on the file. One escaped character can take twelve bytes.
TASK_ID = text(40, "hdt-[0-9a-f]{16}", "like hdt-0123456789abcdef")
# Appended to the approval phrase, so the owner sees it even if the agent shows nothing else.
FREE_TERMINAL = " WITH A FREE TERMINAL"
WRONG_PHRASE = "That is not this contract's phrase. It must be exact."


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
        "manifest": lambda value, name: None,  # `check_manifest` validates it for the mode.
        "workflow": one_of(*WORKFLOWS),
    },
)


@dataclass(frozen=True, kw_only=True)
class Contract:
    text: str  # The whole file. Every other field is parsed from it.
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
        """Builds a contract as ASCII JSON, so no character is invisible to someone who reads it."""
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
        return phrase_for(self.id, self.sha256) + (FREE_TERMINAL if self.has_free_terminal else "")

    @property
    def may(self) -> str:
        how = ", with a free terminal" if self.has_free_terminal else ""
        return MODES[self.mode].may + how

    @property
    def has_free_terminal(self) -> bool:
        return disclosure.has_free_terminal(self.mode, self.manifest)

    @property
    def warnings(self) -> list[str]:
        return disclosure.warnings_about(self.mode, self.manifest)

    @property
    def left_unsaid(self) -> str | None:
        return disclosure.left_unsaid(self.mode, self.manifest)

    def check_is_explicit(self) -> None:
        """Raises if the manifest omits something that its approver must see.

        Call this before a contract is registered, approved or run. `read` does not check it.
        """
        if self.left_unsaid:
            raise Invalid(f"{self.left_unsaid} Then plan it again.")


def phrase_for(contract_id: str, sha256: str) -> str:
    return f"APPROVE HERMES {contract_id} {sha256[:12]}"
