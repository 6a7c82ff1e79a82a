"""Refusals and failures that a user can act on. Each message names the cause and the fix."""

from typing import ClassVar


class SyncError(Exception):
    """An error whose message is shown to the user.

    Over HTTP it becomes a problem document. On the command line it gives exit code 1.
    """

    status: ClassVar[int] = 500
    code: ClassVar[str] = "failed"


class Unauthenticated(SyncError):
    status = 401
    code = "unauthenticated"


class BadServiceKey(Unauthenticated):
    """The orchestrator's own key is invalid. The key of the caller that it relays is valid."""

    code = "bad_service_key"


class Forbidden(SyncError):
    status = 403
    code = "forbidden"


class NotFound(SyncError):
    """The thing does not exist, or is hidden from the caller. Both cases need the same message."""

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
    """A dependency is down or busy, and may recover by itself. A job waits and retries."""


def notes_of(error: Exception) -> list[str]:
    """Returns the error's notes. They are for the operator, and never part of a reply."""
    return list(getattr(error, "__notes__", ()))


def error_for_status(status: int, message: str) -> SyncError:
    """The error that a reply with this HTTP status stands for."""
    kinds = {kind.status: kind for kind in SyncError.__subclasses__()}
    return kinds.get(status, SyncError)(message)
