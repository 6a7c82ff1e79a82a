"""What a check found."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    name: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str | None = None


def passed(name: str, detail: str) -> Finding:
    return Finding(name, "ok", detail)


def warning(name: str, detail: str, fix: str) -> Finding:
    return Finding(name, "warning", detail, fix)


def failed(name: str, detail: str, fix: str | None = None) -> Finding:
    """Omit `fix` if `detail` is an error message that already says what to do."""
    return Finding(name, "failed", detail, fix)


def any_failed(findings: list[Finding]) -> bool:
    return any(finding.status == "failed" for finding in findings)
