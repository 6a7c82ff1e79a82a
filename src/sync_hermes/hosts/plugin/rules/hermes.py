"""Hermes's own functions, where it has them. Its releases differ, and outside it there are none."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

_RENAMED = {"cronjob": "cronjob_manage", "process": "process_manage", "todo": "todo_list"}


def names_of(tool: str) -> tuple[str, ...]:
    """As 0.19 calls it, and as later releases do."""
    return next((names for names in _RENAMED.items() if tool in names), (tool,))


def call(module: str, function: str, *args: object, **named: object) -> Any:
    """None where there is no such function."""
    try:
        return getattr(import_module(module), function)(*args, **named)
    except (ImportError, AttributeError, TypeError):
        return None


def ignores_personal_files() -> bool:
    """`--ignore-rules` asks for a run that is told nothing of its home or folder. Gates hold."""
    return os.environ.get("HERMES_IGNORE_RULES") == "1"


def looks_injected(text: str, scope: str = "context") -> bool:
    """What Hermes would keep out of a prompt must not come in through us."""
    return bool(call("tools.threat_patterns", "scan_for_threats", text, scope=scope))


def text_of(path: Path, most: int) -> str:
    """As Hermes reads its files. One that is absent, or no plain file, is empty."""
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(most + 1)
    return text.strip() if len(text) <= most else f"{text[:most]}\n(Cut here. Read the rest.)"
