"""Validates a remote's replies, since after a rollback it may run another release."""

from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.text import shorten
from sync_hermes.standalone.contracts.protocol import Status


class AnyReply(BaseModel, strict=True):
    host: str
    user: str
    error_status: int = 500


class _Evidence(BaseModel, strict=True):
    path: str
    sha256: str
    is_intact: bool


class _Result(BaseModel, strict=True):
    contract_sha256: str
    receipt_is_signed: bool
    touched: dict[str, str]
    evidence: _Evidence


class TaskReply(BaseModel):
    status: Status
    result: _Result | None = None


class DoctorReply(BaseModel, strict=True):
    hermes_version: str
    status: Literal["BLOCKED_AUTH", "FAILED"] | None = None


class _State(BaseModel, strict=True):
    current: str | None
    previous: str | None


class InstallerReply(BaseModel, strict=True):
    state: _State
    faults: list[str]
    policy: Any


def check(reply: dict[str, Any], shape: type[BaseModel], remote: str) -> dict[str, Any]:
    try:
        shape.model_validate(reply)
    except ValidationError as error:
        where = shorten(".".join(map(str, error.errors()[0]["loc"])))
        raise Unavailable(
            f"{remote} gave a reply whose `{where}` this release cannot read. See `sync-hermes "
            f"delegate verify-remote --remote {remote}`."
        ) from None
    return reply
