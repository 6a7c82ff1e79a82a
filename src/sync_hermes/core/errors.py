"""Refusals and failures that a user can act on. Each message names the cause and the fix."""

from typing import ClassVar


class SyncError(Exception):
    """Shown as it is: a problem document over HTTP, exit code 1 on the command line."""

    status: ClassVar[int] = 500
    code: ClassVar[str] = "failed"


class Unauthenticated(SyncError):
    status = 401
    code = "unauthenticated"


class BadServiceKey(Unauthenticated):
    """The fault is the orchestrator's, and not its caller's."""

    code = "bad_service_key"


class Forbidden(SyncError):
    status = 403
    code = "forbidden"


class NotFound(SyncError):
    """Absent, or not the caller's to know of. The two must read the same."""

    status = 404
    code = "not_found"


class Conflict(SyncError):
    status = 409
    code = "conflict"


class TooLarge(SyncError):
    status = 413
    code = "too_large"


class Invalid(SyncError):
    status = 422
    code = "invalid"


class RateLimited(SyncError):
    status = 429
    code = "rate_limited"

    def __init__(self, message: str, retry_after: int = 60) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(SyncError):
    """Something that we depend on cannot be reached: the store, the model, the service."""

    status = 503
    code = "unavailable"


class Outage(Unavailable):
    """It is down or busy, and may well come back with nobody's help. A job waits it out."""


def notes_of(error: Exception) -> list[str]:
    """Causes that are for the operator, and never part of a reply."""
    return list(getattr(error, "__notes__", ()))


def error_for_status(status: int, message: str) -> SyncError:
    """The error that a reply with this HTTP status stands for."""
    kinds = {kind.status: kind for kind in SyncError.__subclasses__()}
    return kinds.get(status, SyncError)(message)
