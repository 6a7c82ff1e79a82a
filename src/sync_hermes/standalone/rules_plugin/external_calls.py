"""Recognizes which tool calls write to another system, and which read from one.

A call that is in doubt does not count as a write.
"""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from .command_words import commands_in, operands
from .events import Outcome, ToolCall
from .steps import HTTP_CLIENTS, output_of
from .urls import parts_of, shown_as_target, urls_in

_WRITING_METHODS = ("POST", "PUT", "PATCH", "DELETE")
_HTTP_VALUED = frozenset(
    {"-X", "-H", "-d", "-F", "-T", "-o", "-u", "-w", "-A", "-b", "-c", "-e", "-m", "-x", "-a"}
    | {"--request", "--header", "--data", "--data-raw", "--data-binary", "--data-urlencode"}
    | {"--form", "--upload-file", "--output", "--user", "--write-out", "--auth", "--proxy"}
)
_ADDRESS = re.compile(r"(\$\{?\w+\}?|localhost|[\w-]+(\.[\w-]+)+|(?=:\d))(:\d+)?(/|\?|$)")
_METHOD = re.compile(r"(?:-[a-zA-Z]{0,6}X|--request|--method)[= ]?([A-Za-z]+)\b")
_BODY = {
    "curl": re.compile(r"-[sSLfikv]{0,6}[dFT]|--(data|form|json|upload-file)"),
    "wget": re.compile(r"--(post|body)-(data|file)"),
}
_HTTPIE_FIELD = re.compile(r"[\w.\[\]-]+(:=|=(?!=)|@)")
# Endpoints that take a POST but only read.
_READING_POST = re.compile(r"_?m?search|query|graphql|completions|embeddings|token|login|validate")
_GH_WRITES = "create|merge|close|reopen|comment|edit|delete|upload|review|set|run|fork"
_DEPLOY = re.compile(
    r"((fly|flyctl|netlify|firebase|vercel|serverless|sls|cdk|sam|kamal|wrangler( pages)?"
    r"|gcloud (run|app|functions)|make|just|(npm|pnpm|yarn|bun)( run)?) deploy([:-](prod|stag)\w*)?"
    r"|vercel$|railway up|git push (heroku|dokku)|deploy\.(sh|py))(?= |$)"
)
_VALUED = frozenset(
    {"-C", "-c", "-R", "--repo", "-n", "--namespace", "--context", "--profile", "--region"}
    | {"-i", "-e", "-o", "--exclude", "--include"}
)
_REHEARSALS = ("--dry-run", "--dryrun", "--help", "--version")
_REMOTE_PATH = re.compile(r"(?:[\w.$-]+@)?([\w.${}-]{2,}):")
_GH_API = frozenset({"gh api"})
_WRITING_VERBS = frozenset(
    {"create", "add", "update", "edit", "delete", "remove", "send", "post", "put", "write"}
    | {"publish", "deploy", "upload", "merge", "push", "insert", "upsert", "append", "reply"}
)
_READING_VERBS = frozenset(
    {"get", "list", "read", "search", "find", "fetch", "query", "view", "show", "describe"}
    | {"retrieve", "check", "status", "history", "preview", "validate"}
)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_NAMING = re.compile(r"(?i:(^|_)(id|key|number|path|name|title|channel|url))$|Id$")
_ID = re.compile(r'"(?:id|number|key|uuid|ts|message_id)\\?": ?\\?"?([\w.:-]{1,64})')
_TOKEN = re.compile(r"[\w.:/@-]+")
_WRITES_IN_CODE = re.compile(r"\.(post|put|patch|delete)\(|\b(POST|PUT|PATCH|DELETE)\b")


class Write(NamedTuple):
    what: str  # A short description, with no secret in it.
    how: str  # Tells the agent how to verify the write.
    signs: frozenset[str] = frozenset()  # A read that shares one of these verifies the write.
    url: str = ""
    method: str = ""  # The HTTP method.
    is_deploy: bool = False


class Read(NamedTuple):
    signs: frozenset[str] = frozenset()
    urls: tuple[str, ...] = ()


Act = Write | Read


def http_act(words: list[str]) -> Act | None:
    given = [word[:2_000] for word in operands(words, _HTTP_VALUED)]
    urls = [word for word in given if word.startswith(("http://", "https://"))]
    urls = urls or [word for word in given if _ADDRESS.match(word)]
    if not urls:
        return None
    method = _method_of(words, given)
    asks = method == "POST" and _READING_POST.fullmatch(parts_of(urls[0])[-1])
    if method not in _WRITING_METHODS or (asks and not any("mutation" in word for word in words)):
        return Read(urls=tuple(urls))
    how = "Fetch what it changed, as with `curl -fsS URL`."
    return Write(f"{method} {shown_as_target(urls[0])}", how, url=urls[0], method=method)


def _method_of(words: list[str], given: list[str]) -> str:
    if words[0] not in _BODY:
        if given[0].isalpha() and given[0] != "localhost":
            return given[0].upper()
        return "POST" if any(map(_HTTPIE_FIELD.match, given[1:])) else "GET"
    for word, following in pairwise([*words, ""]):
        if named := _METHOD.match(f"{word[:40]} {following[:40]}"):
            return named[1].upper()
    if {"-G", "-sG", "--get"}.intersection(words) or not any(map(_BODY[words[0]].match, words)):
        return "GET"
    return "PUT" if {"-T", "--upload-file"}.intersection(words) else "POST"


class _Family(NamedTuple):
    writes: str  # Both patterns match the start of a command, without its options.
    reads: str
    how: str


_FAMILIES = (
    _Family("git push", r"git (ls-remote|fetch|pull)|gh \w+ (view|checks)", "git ls-remote"),
    *(
        _Family(
            f"gh {noun} ({_GH_WRITES})",
            f"gh (api|({noun}|{also}) (view|list|status|checks|watch))",
            f"gh {noun} {verb}",
        )
        for noun, also, verb in (
            *((noun, noun, "view") for noun in ("pr", "issue", "release", "repo", "gist")),
            ("workflow", "run", "view"),
            ("secret", "secret", "list"),
        )
    ),
    _Family("(npm|pnpm|yarn|bun) publish", "(npm|pnpm|yarn) (view|info|show)", "npm view"),
    _Family("cargo publish", "cargo (info|search)", "cargo info"),
    _Family(
        "twine upload|(uv|poetry|hatch|flit) publish",
        "(uv )?pip3? (index|download|install)",
        "pip index versions",
    ),
    _Family("gem push", "gem (info|search|fetch)", "gem info --remote"),
    _Family("(docker|podman) push", "(docker|podman) (pull|manifest inspect)", "docker pull"),
    _Family(
        "kubectl (apply|create|delete|patch|replace|scale|set|rollout (restart|undo))",
        "kubectl (get|describe|wait|rollout status)",
        "kubectl get",
    ),
    _Family(
        "helm (install|upgrade|uninstall|rollback)",
        "helm (status|list|get)|kubectl (get|rollout status)",
        "helm status",
    ),
    _Family(
        "(terraform|tofu) (apply|destroy)",
        "(terraform|tofu) (plan|show|output|state (list|show))",
        "terraform plan",
    ),
    _Family(
        r"aws s3 (cp|sync|mv|rm)(?=( \S+)? s3://\S+$)", "aws (s3 ls|s3api head-object)", "aws s3 ls"
    ),
)


def acts_of_command(line: str) -> Iterator[Act]:
    for words in commands_in(line):
        if act := http_act(words) if words[0] in HTTP_CLIENTS else _act(words):
            yield act


def _act(words: list[str]) -> Act | None:
    if any(word.startswith(_REHEARSALS) for word in words):
        return None
    if words[0] in ("scp", "rsync", "ssh"):
        return _over_ssh(words)
    start = " ".join([words[0], *operands(words, _VALUED)])[:1_000]
    if {"-h", "-n"}.intersection(words) and words[0] not in ("kubectl", "helm", "gh"):
        return None
    if deploy := _DEPLOY.match(start):
        return Write(deploy[0], "Fetch its live URL.", is_deploy=True)
    if start.startswith("gh api ") and _gh_api_writes(words):
        return Write("gh api", "Read it back with `gh api` or a `gh` view.", _GH_API)
    for family in _FAMILIES:
        if found := re.match(f"({family.writes})(?= |$)", start):
            return Write(found[0], f"Read it back with `{family.how}`.", frozenset({family.how}))
    signs = frozenset(one.how for one in _FAMILIES if re.match(f"({one.reads})( |$)", start))
    return Read(signs | _GH_API if words[0] == "gh" else signs) if signs else None


def _gh_api_writes(words: list[str]) -> bool:
    given = {word.removeprefix("-X").removeprefix("--method=") for word in words}
    if "graphql" in given:
        return any("mutation" in word for word in words)
    writing = {*_WRITING_METHODS, "-f", "-F", "--field", "--raw-field", "--input"}
    return "GET" not in given and not writing.isdisjoint(given)


def _over_ssh(words: list[str]) -> Act | None:
    given = [word[:500] for word in operands(words, _VALUED)]
    if words[0] == "ssh":
        return Read(frozenset(f"host {word.rpartition('@')[2]}" for word in given[:3]))
    remote = [found for found in map(_REMOTE_PATH.match, given) if found]
    if not remote:
        return None
    host, signs = remote[-1][1], frozenset({f"host {remote[-1][1]}"})
    rehearses = words[0] == "rsync" and any(re.fullmatch(r"-(?=\w*n)\w+", word) for word in words)
    if rehearses or len(given) < 2 or remote[-1].string != given[-1]:
        return Read(signs)
    path = given[-1][remote[-1].end() :][:120]
    return Write(f"{words[0]} to {host}:{path}", f"List it with `ssh {host} ls -l`.", signs, host)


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
    """Whether this is a Sync tool. Their replies show the stored state, so need no read-back."""
    return (
        call.name.startswith(("mcp__sync__", "mcp_sync_sync_", "sync_")) or "__sync_" in call.name
    )


def id_in(output: str) -> str:
    return found[1] if (found := _ID.search(output)) else ""


def _over_mcp(call: ToolCall, outcome: Outcome) -> list[Act]:
    name = call.name.removeprefix("mcp").lstrip("_")
    server, _, tool = name.partition("__" if "__" in name else "_")
    words = (word.lower() for word in _NAME_WORD.findall(tool))
    verb = next((word for word in words if word in _WRITING_VERBS or word in _READING_VERBS), None)
    output, given = output_of(outcome), json.dumps(call.args, ensure_ascii=False)[:20_000]
    named = {
        str(value)[:200]
        for key, value in call.args.items()
        if _NAMING.search(key) and isinstance(value, str | int)
    }
    if verb in _WRITING_VERBS:
        marks = (named | {id_in(output)}) - {""}
        # A deleted item appears in no later result, so any read from that server verifies it.
        marks = {""} if not marks or verb in ("delete", "remove") else marks
        how = f"Read it back with one of {server}'s tools."
        return [Write(f"{server}'s {tool}", how, frozenset(f"{server} {one}" for one in marks))]
    marks = {"", *named, *_TOKEN.findall(f"{given} {output}")} if verb else set()
    return [Read(frozenset(f"{server} {one}" for one in marks), tuple(urls_in(given)))]
