"""What any call of a tool writes or reads outside. In doubt, it is no write."""

import json
import re

from .acts import Act, Read, Write
from .addresses import urls_in
from .command_acts import acts_of_command
from .happenings import Outcome, ToolCall
from .steps import output_of

_WRITING = frozenset(
    {"create", "add", "update", "edit", "delete", "remove", "send", "post", "put", "write"}
    | {"publish", "deploy", "upload", "merge", "push", "insert", "upsert", "append", "reply"}
)
_READING = frozenset(
    {"get", "list", "read", "search", "find", "fetch", "query", "view", "show", "describe"}
    | {"retrieve", "check", "status", "history", "preview", "validate"}
)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_NAMING = re.compile(r"(?i:(^|_)(id|key|number|path|name|title|channel|url))$|Id$")
_ID = re.compile(r'"(?:id|number|key|uuid|ts|message_id)\\?": ?\\?"?([\w.:-]{1,64})')
_TOKEN = re.compile(r"[\w.:/@-]+")
_WRITES_IN_CODE = re.compile(r"\.(post|put|patch|delete)\(|\b(POST|PUT|PATCH|DELETE)\b")


def acts_of(call: ToolCall, outcome: Outcome) -> list[Act]:
    if call.name == "terminal":
        acts = list(acts_of_command(call.text("command")))
        return [act for act in acts if isinstance(act, Write) or not call.args.get("background")]
    if call.name == "send_message" and call.text("action") in ("", "send"):
        return [Write("send_message", "Hermes cannot read a message back.")]
    if call.name.startswith("mcp_") and not is_ours(call):
        return _over_mcp(call, outcome)
    if call.name in ("web_extract", "browser_navigate"):
        pages = outcome.fields.get("results")
        lost = isinstance(pages, list) and all(
            isinstance(p, dict) and p.get("error") for p in pages
        )
        return [] if lost else [Read(urls=tuple(urls_in(json.dumps(call.args))))]
    if call.name == "execute_code" and not _WRITES_IN_CODE.search(code := call.text("code")):
        return [Read(urls=tuple(urls_in(code)))]
    return []


def is_ours(call: ToolCall) -> bool:
    """Sync's own tools, whose reply to a write is the stored state."""
    return (
        call.name.startswith(("mcp__sync__", "mcp_sync_sync_", "sync_")) or "__sync_" in call.name
    )


def id_in(output: str) -> str:
    return found[1] if (found := _ID.search(output)) else ""


def _over_mcp(call: ToolCall, outcome: Outcome) -> list[Act]:
    name = call.name.removeprefix("mcp").lstrip("_")
    server, _, tool = name.partition("__" if "__" in name else "_")
    words = (word.lower() for word in _NAME_WORD.findall(tool))
    verb = next((word for word in words if word in _WRITING or word in _READING), None)
    output, given = output_of(outcome), json.dumps(call.args, ensure_ascii=False)[:20_000]
    named = {
        str(value)[:200]
        for key, value in call.args.items()
        if _NAMING.search(key) and isinstance(value, str | int)
    }
    if verb in _WRITING:
        marks = (named | {id_in(output)}) - {""}
        # What is deleted shows in no later result, so any read of that server must do.
        marks = {""} if not marks or verb in ("delete", "remove") else marks
        how = f"Read it back with one of {server}'s tools."
        return [Write(f"{server}'s {tool}", how, frozenset(f"{server} {one}" for one in marks))]
    marks = {"", *named, *_TOKEN.findall(f"{given} {output}")} if verb else set()
    return [Read(frozenset(f"{server} {one}" for one in marks), tuple(urls_in(given)))]
