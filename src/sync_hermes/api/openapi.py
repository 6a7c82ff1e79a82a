"""The OpenAPI description, written from the registry."""

from typing import Any

from pydantic.json_schema import JsonSchemaMode, models_json_schema

from sync_hermes import __version__
from sync_hermes.api.fields import Output
from sync_hermes.api.operation import PREFIX, Operation, Route
from sync_hermes.api.registry import OPERATIONS

_Schema = dict[str, Any]

_REF = "#/components/schemas/{model}"


class Problem(Output):
    """RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str


def openapi(public_url: str | None) -> _Schema:
    routed = [(operation, operation.route) for operation in OPERATIONS if operation.route]
    models: list[tuple[Any, JsonSchemaMode]] = [(Problem, "serialization")]
    for operation, _ in routed:
        models += [(operation.input, "validation"), (operation.output, "serialization")]
    # Pydantic lengthens the names of two models that share one, so look each up by its reference.
    refs, definitions = models_json_schema(models, ref_template=_REF)
    schemas = definitions["$defs"]
    paths: dict[str, _Schema] = {}
    for operation, route in routed:
        arguments = schemas[refs[operation.input, "validation"]["$ref"].rpartition("/")[2]]
        done, refused = (refs[model, "serialization"] for model in (operation.output, Problem))
        described = _describe(operation, route, arguments)
        described["responses"] = {
            "200": _response("Done.", "application/json", done),
            "default": _response("Refused or failed.", "application/problem+json", refused),
        }
        paths.setdefault(PREFIX + route.path, {})[route.method.lower()] = described
    return {
        "openapi": "3.1.0",
        "info": {"title": "Sync Hermes", "version": __version__},
        "servers": [{"url": public_url or "/"}],
        "security": [{"key": []}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _describe(operation: Operation[Any, Any], route: Route, arguments: _Schema) -> _Schema:
    fields = dict(arguments["properties"])
    required = [name for name in arguments.get("required", ()) if name not in route.path_arguments]
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": fields.pop(name)}
        for name in route.path_arguments
    ]
    described: _Schema = {
        "operationId": operation.name,
        "summary": operation.summary,
        "parameters": parameters,
    }
    if route.has_body:
        body = {**arguments, "properties": fields, "required": required}
        described["requestBody"] = {
            "required": bool(required),
            "content": {"application/json": {"schema": body}},
        }
    else:
        parameters += [
            {"name": name, "in": "query", "required": name in required, "schema": schema}
            for name, schema in fields.items()
        ]
    return described


def _response(description: str, media_type: str, schema: _Schema) -> _Schema:
    return {"description": description, "content": {media_type: {"schema": schema}}}
