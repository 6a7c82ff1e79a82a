"""Reads `rules.yaml`. The starter file is also the schema: it names each rule, and its default."""

import difflib
import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from sync_hermes.core.errors import Invalid, NotFound
from sync_hermes.core.files import read_text
from sync_hermes.core.text import one_line, shorten
from sync_hermes.core.yaml_files import within_limit
from sync_hermes.standalone.rules_plugin.places import Places

Values = dict[str, Any]  # Keyed by a rule's name, such as `gates.cross_profile`.

_RANGES = {
    "version": (1, 1),
    "coordination.max_concurrent_children": (1, 100),
    "coordination.max_spawn_depth": (1, 10),
    "memory.feedback_entries": (0, 50),
    "memory.past_conversations": (0, 50),
    "project.depth": (1, 10),
    "project.most_files": (1, 200),
}
_MAY_BE_NULL = (
    "memory.plan",
    "directives.language",
    "gates.fallback.model",
    "gates.fallback.base_url",
)
_LONGEST_TEXT = 2_000
_MOST_TOOLS = 500
_BOOLEANS = {"yes": True, "on": True, "no": False, "off": False}  # As Hermes's YAML reads them.
_IN_AN_ORCHESTRATORS_HOME = {
    "memory.in_full": False,
    "memory.feedback_entries": 0,
    "memory.past_conversations": 0,
}


def starter() -> str:
    return files(__package__).joinpath("starter.yaml").read_text("utf-8")


@cache
def defaults() -> Mapping[str, Any]:
    def flat(section: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for name, value in section.items():
            is_section = isinstance(value, dict)
            yield from flat(value, f"{prefix}{name}.") if is_section else [(prefix + name, value)]

    return dict(flat(YAML(typ="safe").load(starter()), ""))


def read_rules(places: Places) -> Values:
    if not places.rules.is_file():
        raise NotFound(
            f"There is no {places.rules}. Write one with `sync-hermes rules init --home "
            f"{places.home}`."
        )
    values = parse_rules(read_text(places.rules, megabytes=1), str(places.rules))
    return values | _IN_AN_ORCHESTRATORS_HOME if places.is_orchestrators else values


def parse_rules(text: str, name: str) -> Values:
    try:
        written = within_limit(YAML(typ="safe", pure=True).load(text), name)
        return {**defaults(), **dict(_given(written, ""))}
    except (YAMLError, RecursionError) as error:
        raise Invalid(f"{name} is not valid YAML: {_cause_of(error)}.") from None
    except ValueError as error:
        raise Invalid(f"{name}: {error}.") from None
    except (LookupError, TypeError):  # The loader raises these for input like a bare `!!int`.
        raise Invalid(f"{name} is not valid YAML: a value does not fit its `!!` tag.") from None


def _given(section: object, prefix: str) -> Iterator[tuple[str, Any]]:
    """Yields the validated rules. Refuses unknown names, or a misspelt rule would be ignored."""
    if not isinstance(section, dict | None):
        where = f"`{prefix.rstrip('.')}`" if prefix else "it"
        raise ValueError(f"{where} should hold rules as `name: value`")
    for key, value in (section or {}).items():
        name = f"{prefix}{key}"
        if name in defaults():
            yield name, _checked(name, value)
        elif any(known.startswith(f"{name}.") for known in defaults()):
            yield from _given(value, f"{name}.")
        else:
            raise ValueError(f"`{shorten(name)}` is no rule{_hint(name)}")


def _hint(name: str) -> str:
    paths = (known.split(".") for known in defaults())
    names = {".".join(parts[: depth + 1]) for parts in paths for depth in range(len(parts))}
    elsewhere = sorted(one for one in names if one.rpartition(".")[2] == name.rpartition(".")[2])
    alike = elsewhere or difflib.get_close_matches(name[:200], names, 1)
    return f". Perhaps `{alike[0]}` is meant" if alike else ""


def _checked(name: str, value: Any) -> Any:
    default = defaults()[name]
    if isinstance(default, bool):
        value = _BOOLEANS.get(value.lower(), value) if isinstance(value, str) else value
        fits, wanted = isinstance(value, bool), "true or false"
    elif isinstance(default, int):
        least, most = _RANGES[name]
        value = int(value) if isinstance(value, str) and re.fullmatch(r"\d{1,9}", value) else value
        fits = type(value) is int and least <= value <= most
        wanted = f"a whole number from {least} to {most}" if least < most else str(least)
    elif isinstance(default, list):
        value = [] if value is None else value
        fits = isinstance(value, list) and len(value) <= _MOST_TOOLS and all(map(_is_text, value))
        wanted = f"a list of up to {_MOST_TOOLS} tools, such as [terminal, cronjob]"
    else:
        fits = _is_text(value) or (value is None and name in _MAY_BE_NULL)
        wanted = f"a text of up to {_LONGEST_TEXT:,} characters"
    if not fits:
        raise ValueError(f"`{name}` should be {wanted}")
    return one_line(value) if isinstance(value, str) else value


def _is_text(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value.strip()) <= _LONGEST_TEXT


def _cause_of(error: Exception) -> str:
    if isinstance(error, MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 1}: {shorten(str(error.problem), 120)}"
    return shorten(str(error), 120)
