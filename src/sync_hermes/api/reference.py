"""Generates the API reference as Markdown from the registry."""

from collections.abc import Iterator
from typing import Any

from sync_hermes.api.access_rules import About, CallerKind, Gate
from sync_hermes.api.body_limits import most_values
from sync_hermes.api.operation import MCP_PATH, PREFIX, Operation
from sync_hermes.api.registry import OPERATIONS

_Schema = dict[str, Any]

_INTRODUCTION = f"""\
# API reference

Routes are under `{PREFIX}`, and MCP tools at `{MCP_PATH}`. Both take
`Authorization: Bearer KEY`. A `GET` takes its arguments in the query, a `POST` or a `PUT` as a JSON
object.
`/api/openapi.json` describes the same in OpenAPI.

An error is an RFC 9457 problem document, with a `detail` that names the cause and the fix: 401 no
valid key, 403 not allowed, 404 absent or not yours to see, 409 wrong state, 413 too large, 422
invalid, 429 too many calls (see `Retry-After`), 503 the store or the model is out of reach.

This page is written from the registry by `make reference`.
"""

_BOUNDS = {
    "minimum": "from {:,}",
    "maximum": "up to {:,}",
    "maxLength": "at most {:,} characters",
    "maxItems": "at most {:,}",
}


def reference() -> str:
    types: dict[str, _Schema] = {}
    sections = ["\n".join(_section(operation, types)) for operation in OPERATIONS]
    listed = [f"### {name}\n\n{_table(types[name])}\n" for name in sorted(types)]
    return "\n".join([_INTRODUCTION, *sections, "## Types\n", *listed])


def _section(operation: Operation[Any, Any], types: dict[str, _Schema]) -> Iterator[str]:
    arguments = operation.input.model_json_schema()
    reply = operation.output.model_json_schema(mode="serialization")
    types |= arguments.pop("$defs", {}) | reply.pop("$defs", {}) | {reply["title"]: reply}

    yield f"## {operation.name}\n\n{operation.summary}\n"
    if route := operation.route:
        most = f"{route.max_body >> 20} MB and {most_values(operation):,} values"
        limit = f", with a body of at most {most}" * route.has_body
        yield f"- Route: `{route.method} {route.path}`{limit}"
    if operation.tool:
        yield f"- MCP tool: `{operation.tool_name}`"
    if operation.skill:
        yield f"- A2A skill: `{operation.skill.id}`"
    rule = operation.rule
    callers = ", ".join(kind for kind in CallerKind if kind in rule.callers)
    role = f", in the role {rule.role} or above" if rule.about is About.TEAM else ""
    role += ", or with a read grant" * rule.team_view
    scope = f"; an agent key needs the scope `{rule.scope}`" if rule.scope else ""
    yield f"- Callers: {callers}{role}{scope}"
    if rule.gate is not Gate.NOBODY:
        yield f"- Through the orchestrator only, for {rule.gate.value}"
    yield f"- Reply: {_link(reply['title'])}\n"
    if arguments["properties"]:
        yield _table(arguments) + "\n"


def _table(schema: _Schema) -> str:
    if "enum" in schema:
        return _type(schema)
    rows = ["| Field | Type | |", "|---|---|---|"]
    for name, field in schema["properties"].items():
        mark = "" if name in schema.get("required", ()) else "?"
        notes = field.get("description", "").replace("|", "\\|")
        if field.get("default"):
            notes += f" By default {field['default']}."
        rows.append(f"| `{name}`{mark} | {_type(field)} | {notes.strip()} |")
    return "\n".join(rows)


def _type(schema: _Schema) -> str:
    if "$ref" in schema:
        return _link(schema["$ref"].rpartition("/")[2])
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " or ".join(_type(option) for option in options)
    if "enum" in schema:
        return " or ".join(f"`{value}`" for value in schema["enum"])
    name = schema.get("format") or schema["type"]
    if "items" in schema:
        name = f"list of {_type(schema['items'])}"
    bounds = ", ".join(words.format(schema[key]) for key, words in _BOUNDS.items() if key in schema)
    return f"{name} ({bounds})" if bounds else str(name)


def _link(name: str) -> str:
    return f"[{name}](#{name.lower()})"


if __name__ == "__main__":
    print(reference(), end="")
