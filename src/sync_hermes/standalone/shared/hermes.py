"""Helpers that call into Hermes, and tolerate other releases or no Hermes at all."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

_RENAMED = {"cronjob": "cronjob_manage", "process": "process_manage", "todo": "todo_list"}


def names_of(tool: str) -> tuple[str, ...]:
    """Returns the tool's name in Hermes 0.19, and its name in later releases if that differs."""
    return next((names for names in _RENAMED.items() if tool in names), (tool,))


def call(module: str, function: str, *args: object, **named: object) -> Any:
    """Calls a Hermes function. Returns None if it is missing or has another signature."""
    try:
        return getattr(import_module(module), function)(*args, **named)
    except (ImportError, AttributeError, TypeError):
        return None


def ignores_personal_files() -> bool:
    """Whether `--ignore-rules` is on: add nothing personal to the prompt. Gates still apply."""
    return os.environ.get("HERMES_IGNORE_RULES") == "1"


def looks_injected(text: str, scope: str = "context") -> bool:
    """Whether Hermes's injection scan would keep this text out of a prompt."""
    return bool(call("tools.threat_patterns", "scan_for_threats", text, scope=scope))


def text_of(path: Path, most: int) -> str:
    """Reads a file as Hermes does. Returns "" if it is missing or not a regular file."""
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(most + 1)
    return text.strip() if len(text) <= most else f"{text[:most]}\n(Cut here. Read the rest.)"
