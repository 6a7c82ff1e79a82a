"""Adds and changes text in a request, in the shape of each provider's API."""

from collections.abc import Callable
from typing import Any

# The other fields of a text part, for APIs where they are not `{"type": "text"}`.
_PARTS: dict[str, dict[str, str]] = {
    "bedrock_converse": {},
    "codex_responses": {"type": "input_text"},
}


def add_to_system(request: dict[str, Any], api_mode: str, text: str) -> None:
    """Appends to the system prompt, so the provider's cached prefix stays valid."""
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


def add_to_question(request: dict[str, Any], api_mode: str, text: str) -> None:
    """Appends to the user's last message, skipping tool results that have the user's role."""
    field = "messages" if "messages" in request else "input"
    messages = list(request.get(field) or ())
    asked = [index for index, message in enumerate(messages) if _is_the_users(message)]
    if asked:
        question = messages[asked[-1]]
        part = _PARTS.get(api_mode, {"type": "text"}) | {"text": text}
        content = question["content"]
        extended = [*content, part] if isinstance(content, list) else _extended(content, text)
        messages[asked[-1]] = {**question, "content": extended}
        request[field] = messages


def rewrite_texts(request: dict[str, Any], change: Callable[[str], str]) -> None:
    """Applies `change` to the prompt and messages. Copies them, since the history shares them."""

    def rewritten(part: Any) -> Any:
        if isinstance(part, dict):
            return {name: rewritten(one) for name, one in part.items()}
        if isinstance(part, list):
            return [rewritten(one) for one in part]
        return change(part) if isinstance(part, str) else part

    for field in request.keys() & {"system", "instructions", "messages", "input"}:
        request[field] = rewritten(request[field])


def text_in(message: object) -> str:
    """Returns a message's text, without its images."""
    if not isinstance(message, list):
        return message.strip() if isinstance(message, str) else ""
    parts = (part.get("text") for part in message if isinstance(part, dict))
    return "\n".join(part for part in parts if isinstance(part, str)).strip()


def _is_the_users(message: dict[str, Any]) -> bool:
    content = message.get("content")
    parts = (
        [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
    )
    is_a_result = any(part.get("type") == "tool_result" or "toolResult" in part for part in parts)
    return message.get("role") == "user" and bool(content) and not is_a_result


def _extended(content: str | list[Any] | None, text: str) -> str | list[Any]:
    if isinstance(content, list):
        return [*content, {"type": "text", "text": text}]
    return f"{content}\n\n{text}" if content else text
