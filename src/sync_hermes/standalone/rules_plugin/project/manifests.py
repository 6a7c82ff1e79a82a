"""Reads a project's type and dependencies from its manifests."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

# In order of priority. A package.json beside another manifest is usually just for tooling.
TYPES = {
    "Cargo.toml": "rust",
    "go.mod": "go",
    "pyproject.toml": "python",
    "setup.py": "python",
    "Gemfile": "ruby",
    "pom.xml": "java",
    "build.gradle": "java",
    "build.gradle.kts": "java",
    "composer.json": "php",
    "mix.exs": "elixir",
    "Package.swift": "swift",
    "package.json": "node",
    "requirements.txt": "python",
}
_SUFFIXES = {".gemspec": "ruby", ".csproj": "dotnet", ".sln": "dotnet"}
_NAME = re.compile(r"[\w@][\w@/.-]{0,99}")

_Groups = tuple[Iterable[str], Iterable[str]]  # Runtime and development dependencies.


def type_of(path: Path) -> str | None:
    return TYPES.get(path.name) or _SUFFIXES.get(path.suffix)


def dependencies_in(path: Path, text: str) -> dict[str, list[str]]:
    """Returns only names, since a version may hold a password. Raises ValueError if malformed."""
    read = _READERS.get(path.name) or _READERS.get(path.suffix)
    try:
        groups = zip(("runtime", "development"), read(text) if read else ((), ()), strict=True)
        return {group: names for group, given in groups if (names := _names(given))}
    except (AttributeError, RecursionError, TypeError) as error:
        raise ValueError(path) from error


def _names(requirements: Iterable[object]) -> list[str]:
    plain = (one for one in requirements if isinstance(one, str) and not re.match(r"\S*://", one))
    return list(dict.fromkeys(name[0] for one in plain if (name := _NAME.match(one))))


def _at(table: Any, *path: str) -> Any:
    for name in path:
        table = table.get(name) or {}
    return table


def _json(runtime: str, development: str) -> Callable[[str], _Groups]:
    return lambda text: (_at(table := json.loads(text), runtime), _at(table, development))


def _lines(runtime: str, development: str = "(?!)") -> Callable[[str], _Groups]:
    return lambda text: (re.findall(runtime, text, re.M), re.findall(development, text, re.M))


def _cargo(text: str) -> _Groups:
    table = tomllib.loads(text)
    runtime = [*_at(table, "dependencies"), *_at(table, "workspace", "dependencies")]
    return runtime, _at(table, "dev-dependencies")


def _pyproject(text: str) -> _Groups:
    table = tomllib.loads(text)
    poetry, hooks = _at(table, "tool", "poetry"), _at(table, "tool", "hatch", "metadata", "hooks")
    runtime = [
        *_at(table, "project", "dependencies"),
        *(name for name in _at(poetry, "dependencies") if name != "python"),
        *(name for hook in hooks.values() for name in _at(hook, "dependencies")),
    ]
    groups = [
        *_at(table, "dependency-groups").values(),
        *(_at(table, "project", "optional-dependencies", name) for name in ("dev", "test")),
        *(_at(group, "dependencies") for group in _at(poetry, "group").values()),
    ]
    return runtime, [name for group in groups for name in group]


_READERS: dict[str, Callable[[str], _Groups]] = {
    "package.json": _json("dependencies", "devDependencies"),
    "composer.json": _json("require", "require-dev"),
    "Cargo.toml": _cargo,
    "pyproject.toml": _pyproject,
    "requirements.txt": _lines(r"^\w.*"),
    "go.mod": _lines(r"^(?:require |[ \t]+)([\w./-]+) v[^\s]+[ \t]*(?://(?! indirect).*)?$"),
    "Gemfile": _lines(r"""^gem ['"]([\w.-]+)""", r"""^[ \t]+gem ['"]([\w.-]+)"""),
    ".gemspec": _lines(
        r"""\.add_(?:runtime_)?dependency[ (]['"]([\w.-]+)""",
        r"""\.add_development_dependency[ (]['"]([\w.-]+)""",
    ),
    "pom.xml": _lines(r"<dependency>\s*<groupId>[^<]*</groupId>\s*<artifactId>([\w.-]+)"),
}
