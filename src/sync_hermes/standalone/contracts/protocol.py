"""The protocol between the client and the worker, and the statuses of a delegated task.

A request is one JSON envelope on standard input, and the reply is one line.
"""

from enum import StrEnum

PROTOCOL = 1
REPLY = "sync-hermes-reply "  # Prefix of the reply line, since a login shell may print other lines.


class Status(StrEnum):
    QUEUED = "QUEUED"
    RUNNING = "RUNNING"
    COMPLETED = "COMPLETED"
    PARTIAL = "PARTIAL"
    BLOCKED = "BLOCKED"
    FAILED = "FAILED"
    FAILED_FORMAT = "FAILED_FORMAT"
    BLOCKED_AUTH = "BLOCKED_AUTH"
    BLOCKED_APPROVAL = "BLOCKED_APPROVAL"
    TIMED_OUT = "TIMED_OUT"
    CANCELED = "CANCELED"

    @property
    def is_final(self) -> bool:
        return self not in (Status.QUEUED, Status.RUNNING)


# The statuses that a run may report for itself. Only the worker sets the others.
SELF_REPORTED = (
    Status.COMPLETED,
    Status.PARTIAL,
    Status.BLOCKED,
    Status.BLOCKED_AUTH,
    Status.BLOCKED_APPROVAL,
    Status.FAILED,
)
