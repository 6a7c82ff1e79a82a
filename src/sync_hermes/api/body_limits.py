"""How many JSON values an operation's body may hold, derived from its arguments' schema."""

from functools import cache
from typing import Any

from sync_hermes.api.operation import Operation
from sync_hermes.core.json_limits import MAX_KEYS, MAX_VALUES

_SPARE = 10_000  # Slack, so that an ordinary mistake reaches the validator, which names the field.


@cache
def most_values(operation: Operation[Any, Any]) -> int:
    schema = operation.input.model_json_schema()
    return min(_values_in(schema, schema.get("$defs", {})) + _SPARE, MAX_VALUES)


def _values_in(schema: Any, types: dict[str, Any]) -> int:
    """Returns the most JSON values that a valid value can hold. An unbounded list has MAX_KEYS."""
    if isinstance(schema, bool) or not schema:
        return 0 if schema is False else MAX_VALUES
    if "$ref" in schema:
        return _values_in(types[schema["$ref"].rpartition("/")[2]], types)
    if kinds := schema.get("anyOf") or schema.get("oneOf"):
        return max(_values_in(kind, types) for kind in kinds)
    if schema.get("type") == "array":
        length: int = schema.get("maxItems", MAX_KEYS)
        return 1 + length * _values_in(schema.get("items"), types)
    if schema.get("type") == "object":
        named = sum(_values_in(one, types) for one in schema.get("properties", {}).values())
        others = [*schema.get("patternProperties", {}).values()]
        each = max(_values_in(one, types) for one in others or [schema.get("additionalProperties")])
        keys: int = schema.get("maxProperties", MAX_KEYS)
        return 1 + named + keys * each
    return 1
