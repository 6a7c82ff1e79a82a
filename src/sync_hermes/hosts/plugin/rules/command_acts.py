"""The commands that are known to write outside, and those that read the same place back."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .acts import Act, Read, Write
from .command_words import commands_in, operands
from .http_acts import http_act
from .steps import HTTP_CLIENTS


class _Family(NamedTuple):
    writes: str  # Both are matched against a command's start, less its options.
    reads: str
    how: str


_GH_WRITES = "create|merge|close|reopen|comment|edit|delete|upload|review|set|run|fork"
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
    writing = {"POST", "PUT", "PATCH", "DELETE", "-f", "-F", "--field", "--raw-field", "--input"}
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
