"""Which calls are steps of the work, and whether one failed."""

import re

from .command_words import commands_in, operands
from .events import Outcome, ToolCall

CHECKLIST_TOOLS = ("todo", "todo_list")
HTTP_CLIENTS = ("curl", "wget", "http", "https", "xh")

_BOOKKEEPING = frozenset(
    {*CHECKLIST_TOOLS, "memory", "session_search", "clarify", "skill_view", "skills_list"}
    | {"tool_search", "tool_describe"}
)
_LOOKING = ("read_file", "search_files")
_PROBES = frozenset({"which", "command", "type", "pgrep", "ls", "stat", "cmp"})
# For these subcommands, exit code 1 means "different" or "not found", and is no failure.
_GIT_QUESTIONS = re.compile(
    r"diff.*|grep|config|merge-base|rev-parse|show-ref|check-.*|ls-files|cat-file|symbolic-ref"
)
_NOTHING_TO_DO = re.compile(r"^(nothing (added )?to commit|No stash entries)", re.MULTILINE)
_STATUS = re.compile(r"^(?:< |  )?HTTP(?:/[\d.]{1,3})?:? ([1-5]\d\d)\b", re.MULTILINE)
_LAST_NUMBER = re.compile(r"(?<!\d)([1-5]\d\d)\s*$")


def is_step(call: ToolCall) -> bool:
    return call.name not in _BOOKKEEPING


def step_failed(call: ToolCall, outcome: Outcome) -> bool:
    """Whether a step failed. A search or probe that finds nothing has not failed."""
    if not is_step(call) or call.name in _LOOKING or not went_wrong(call, outcome):
        return False
    programs = [words[0] for words in commands_in(call.text("command"))]
    return not (programs and _PROBES.issuperset(set(programs) - {"cd"}))


def went_wrong(call: ToolCall, outcome: Outcome) -> bool:
    """Like `Outcome.failed`, but also counts curl and git errors that Hermes explains away."""
    if call.name != "terminal" or outcome.failed:
        killed = call.name in ("process", "process_manage") and call.text("action") == "kill"
        return outcome.failed and not killed
    if outcome.fields.get("exit_code"):
        last = [[""], *commands_in(call.text("command"))][-1]
        return last[0] == "curl" or (last[0] == "git" and _git_failed(last, outcome))
    return (http_status(call, outcome) or 0) >= 400


def _git_failed(words: list[str], outcome: Outcome) -> bool:
    [subcommand, *_] = operands(words, frozenset({"-C", "-c"})) or [""]
    return not (_GIT_QUESTIONS.fullmatch(subcommand) or _NOTHING_TO_DO.search(output_of(outcome)))


def http_status(call: ToolCall, outcome: Outcome) -> int | None:
    """Returns the last HTTP status in the output of an HTTP client, if it printed one."""
    command, output = call.text("command"), output_of(outcome)
    if not any(words[0] in HTTP_CLIENTS for words in commands_in(command)):
        return None
    written = _LAST_NUMBER.findall(output[-40:]) if "%{http_code}" in command else []
    found = written or _STATUS.findall(output)
    return int(found[-1]) if found else None


def output_of(outcome: Outcome) -> str:
    """Returns the tool's output, or its two ends if it is long."""
    given = (outcome.fields.get(name) for name in ("output", "result", "error"))
    parts = [part for part in given if isinstance(part, str)]
    text = "\n".join(parts) if parts else outcome.text
    return text if len(text) <= 40_000 else f"{text[:20_000]}\n{text[-20_000:]}"
