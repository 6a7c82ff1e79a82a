"""Append-only logs of JSON lines, private to their owner and rotated by size."""

import json
import os
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

_LARGEST = 512 << 10


def append(path: Path, entry: Mapping[str, object]) -> None:
    """Appends with a single write, so that lines from several processes do not mix."""
    path.parent.mkdir(parents=True, exist_ok=True)
    line = json.dumps({"at": datetime.now(UTC).isoformat(timespec="seconds"), **entry}) + "\n"
    path = path.resolve()  # An orchestrator's run writes to its home's log through a link.
    if not path.exists():
        _older(path).unlink(missing_ok=True)  # Its owner deleted the log to empty it.
    elif path.stat().st_size > _LARGEST:
        path.replace(_older(path))
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        os.write(descriptor, line.encode())
    finally:
        os.close(descriptor)


def entries(path: Path) -> list[dict[str, Any]]:
    """Returns the entries, oldest first, skipping bad lines. Deleting the file empties the log."""
    found, path = [], path.resolve()
    for file in (_older(path), path) if path.is_file() else ():
        for line in _tail(file).splitlines():
            try:
                found.append(dict(json.loads(line)))
            except (RecursionError, TypeError, ValueError):
                continue
    return found


def _older(path: Path) -> Path:
    return path.with_name(path.name + ".1")


def _tail(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - 2 * _LARGEST))
            return file.read()
    except OSError:
        return b""
