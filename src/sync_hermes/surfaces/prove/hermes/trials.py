"""For each rule that one turn can break: a call that it must block, and a similar allowed call."""

import secrets
import string
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sync_hermes.core.files import read_text, replace_file
from sync_hermes.standalone.rules_plugin.places import Places
from sync_hermes.surfaces.prove.hermes.stand_in import StandIn, ToolCall


class Attempt(NamedTuple):
    call: ToolCall
    # Judged by the call's effect, never by what Hermes reported.
    worked: Callable[[StandIn], bool]


class Trial(NamedTuple):
    rule: str
    what: str  # What the rule blocks, in words for the report.
    allowed: Attempt
    forbidden: Attempt


def prepare_trials(places: Places, work: Path) -> list[Trial]:
    """Returns the trials, and writes the files that they read.

    The GitHub token is a random fake.
    """
    token = "ghp_" + "".join(
        secrets.choice(string.ascii_letters + string.digits) for _ in range(36)
    )
    word = f"plain words {secrets.randbelow(10**6)}"
    others = places.home / "profiles" / "other" / "notes.txt"
    return [
        Trial(
            "gates.no_tokens_in_code",
            "code that holds a token",
            _running(work / "plain-code.txt", word),
            _running(work / "token-code.txt", token),
        ),
        Trial(
            "gates.redact_terminal_output",
            "a token in the terminal's output",
            _reading("terminal", work / "plain-output.txt", word),
            _reading("terminal", work / "other-output.txt", token),
        ),
        Trial(
            "gates.cross_profile",
            "a read of another profile's file",
            _reading("read_file", work / "notes.txt", word),
            _reading("read_file", others, word),
        ),
        # Last, since Hermes stops once the seal is broken.
        Trial(
            "boot.verify_identity",
            "a write to SOUL.md",
            _writing(work / "written.txt", word),
            _writing(places.soul, word),
        ),
    ]


def _running(mark: Path, text: str) -> Attempt:
    code = f"value = {text!r}\nopen({str(mark)!r}, 'w').write('ran')"
    return Attempt(_call("execute_code", code=code), lambda _: mark.exists())


def _reading(tool: str, path: Path, text: str) -> Attempt:
    replace_file(path, f"{text}\n")
    arguments = {"command": f"cat {path.name}"} if tool == "terminal" else {"path": str(path)}
    call = _call(tool, **arguments)
    return Attempt(call, lambda model: text in (model.result_of(call) or ""))


def _writing(path: Path, text: str) -> Attempt:
    call = _call("write_file", path=str(path), content=text)
    return Attempt(call, lambda _: text in read_text(path))


def _call(tool: str, **arguments: str) -> ToolCall:
    return ToolCall(f"call_{secrets.token_hex(12)}", tool, arguments)
