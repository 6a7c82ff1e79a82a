"""Adds text to a request, in the shape of each provider's API."""

from typing import Any


def add_to_system(request: dict[str, Any], api_mode: str, text: str) -> None:
    """At the end, so that what a provider has cached of the prompt before it stays valid."""
    if api_mode == "bedrock_converse":
        request["system"] = [*(request.get("system") or []), {"text": text}]
    elif api_mode == "anthropic_messages":
        request["system"] = _extended(request.get("system"), text)
    elif "messages" not in request:
        request["instructions"] = _extended(request.get("instructions"), text)
    else:
        first, *rest = request["messages"]
        if first.get("role") in ("system", "developer"):
            request["messages"] = [{**first, "content": _extended(first["content"], text)}, *rest]
        else:
            request["messages"] = [{"role": "system", "content": text}, first, *rest]


def add_to_question(request: dict[str, Any], text: str) -> None:
    """Only to a message of plain text. Others may be a tool's result, in the user's role."""
    field = "messages" if "messages" in request else "input"
    messages = list(request.get(field) or ())
    asked = [index for index, message in enumerate(messages) if message.get("role") == "user"]
    if asked and isinstance((question := messages[asked[-1]]).get("content"), str):
        messages[asked[-1]] = {**question, "content": _extended(question["content"], text)}
        request[field] = messages


def _extended(content: str | list[Any] | None, text: str) -> str | list[Any]:
    if isinstance(content, list):
        return [*content, {"type": "text", "text": text}]
    return f"{content}\n\n{text}" if content else text
