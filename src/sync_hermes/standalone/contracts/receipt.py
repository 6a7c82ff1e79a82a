"""A receipt records that a contract was approved. It can be used once, and expires."""

import json
import secrets
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Self

from sync_hermes.standalone.contracts.shapes import SHA256, fields, read_json, text

NAMESPACE = "approval@sync-hermes"  # Keeps a signature made for another purpose from passing.
LIFETIME = timedelta(minutes=30)

_MOMENT = text(25, r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00", "a time in UTC")
_SHAPE = fields(
    {
        "id": text(40, "rcpt-[0-9a-f]{24}", "a receipt's id"),
        "contract_sha256": SHA256,
        "approved_at": _MOMENT,
        "expires_at": _MOMENT,
    },
    {"approver": text(200)},
)


@dataclass(frozen=True)
class Receipt:
    id: str
    contract_sha256: str
    approved_at: str
    expires_at: str
    approver: str | None = None  # Set only if a human key or a sign-in identified the approver.

    @classmethod
    def issue(cls, contract_sha256: str, at: datetime, approver: str | None) -> Self:
        since, until = (moment.isoformat(timespec="seconds") for moment in (at, at + LIFETIME))
        return cls(f"rcpt-{secrets.token_hex(12)}", contract_sha256, since, until, approver)

    @classmethod
    def read(cls, written: str) -> Self:
        found = read_json(written, "The receipt")
        _SHAPE(found, "receipt")
        return cls(**found)

    @property
    def text(self) -> str:
        return json.dumps(asdict(self))

    def has_expired(self, now: datetime) -> bool:
        return now.isoformat(timespec="seconds") >= self.expires_at
