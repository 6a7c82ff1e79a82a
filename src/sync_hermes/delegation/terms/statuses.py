from enum import StrEnum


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


# What a run may say of itself. The others are for the worker to find.
SAYABLE = (
    Status.COMPLETED,
    Status.PARTIAL,
    Status.BLOCKED,
    Status.BLOCKED_AUTH,
    Status.BLOCKED_APPROVAL,
    Status.FAILED,
)
