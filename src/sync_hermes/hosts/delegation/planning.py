"""Writes a contract, and registers it in the ledger."""

import re
import secrets
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from sync_hermes.api.client import Client
from sync_hermes.api.contracts import REGISTER_CONTRACT
from sync_hermes.core.errors import Invalid, NotFound
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.core.text import one_line
from sync_hermes.hosts.delegation.remotes import Remote
from sync_hermes.standalone.contracts.contract import Contract
from sync_hermes.standalone.contracts.modes import MODES, Mode, sha256_of
from sync_hermes.standalone.contracts.shapes import read_json


@dataclass(frozen=True, kw_only=True)
class Request:
    title: str
    mode: Mode
    target: str
    task: str
    requesting_agent: str
    max_turns: int
    seconds: int
    acceptance: str | None = None
    manifest: Any = None
    skills: list[str] = field(default_factory=list)
    workflow: str | None = None


def text_in(path: Path) -> str:
    if not path.is_file():
        raise NotFound(f"There is no file {path}.")
    if not (text := re.sub("\r\n?", "\n", read_text(path))).strip():
        raise Invalid(f"{path} is empty.")
    return text


def manifest_in(path: Path) -> Any:
    manifest = read_json(text_in(path), str(path))
    if isinstance(manifest, dict) and isinstance(content := manifest.get("content"), str):
        manifest.setdefault("content_sha256", sha256_of(content))
    return manifest


def draw_up(remote: Remote, request: Request, at: datetime) -> Contract:
    if MODES[request.mode].manifest and request.manifest is None:
        raise Invalid(
            f"{request.mode} needs --action-manifest. docs/reference/delegation.md has its fields."
        )
    contract = Contract.write(
        id=f"hdt-{secrets.token_hex(8)}",
        title=one_line(request.title),
        remote=remote.named_in_a_contract,
        mode=request.mode,
        target=request.target,
        skills=list(dict.fromkeys(request.skills)),
        approval=remote.policy.approval_for(request.mode),
        owner=remote.policy.owner,
        requesting_agent=request.requesting_agent,
        planned_at=at.isoformat(timespec="seconds"),
        max_turns=request.max_turns,
        seconds=request.seconds,
        workflow=request.workflow,
        manifest=request.manifest,
        acceptance=request.acceptance,
        task=request.task,
    )
    contract.check_is_explicit()
    remote.policy.check(contract)
    return contract


def enter(contract: Contract, ledger: Client, sync_home: Path) -> Path:
    ledger.call(REGISTER_CONTRACT, contract=contract.text)
    path = path_of(contract.id, sync_home)
    replace_file(path, contract.text, secret=True)
    path.chmod(0o400)
    return path


def path_of(contract_id: str, sync_home: Path) -> Path:
    return sync_home / "delegation" / "contracts" / f"{contract_id}.json"
