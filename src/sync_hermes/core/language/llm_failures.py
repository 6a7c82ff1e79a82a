"""Detects and classifies an LLM endpoint's failures, including a silently truncated prompt.

An error may come as an HTTP status or inside a reply with status 200. Its own message may repeat
the prompt, so we only report its kind.
"""

from typing import Any

from sync_hermes.core.errors import Outage, Unavailable

# HTTP statuses for the error codes that some endpoints give in place of a number.
_STATUS_OF = {
    "content_filter": 400,
    "content_policy_violation": 400,
    "context_length_exceeded": 400,
    "invalid_api_key": 401,
    "invalid_request_error": 400,
    "model_not_found": 404,
    "rate_limit_exceeded": 429,
    "server_error": 500,
}


class RequestRefused(Exception):
    """The endpoint refuses this request, but may accept a different one."""


def failure_for_status(status: int, error: object) -> RequestRefused | Unavailable:
    """Returns the exception for an HTTP status and the `error` field of the reply's body."""
    fields = _fields(error)
    # OpenAI reports an empty account as a 429, but waiting does not help.
    if status == 402 or "insufficient_quota" in (fields.get("type"), fields.get("code")):
        return Unavailable(
            "The account of SYNC_LLM_KEY has no credit left, or is at its spending limit. "
            "Add to it at the LLM's provider."
        )
    # OpenRouter's moderation answers 403, as a key without rights does, but adds its reasons.
    is_flagged = status == 403 and "reasons" in _fields(fields.get("metadata"))
    if status in (400, 413, 422) or is_flagged:
        return RequestRefused()
    if status in (408, 429) or status >= 500:
        return Outage(f"The LLM is busy or down (status {status}). Try later.")
    return no_answer(f"status {status}" if status != 200 else "an error with status 200")


def failure_in_reply(completion: object) -> RequestRefused | Unavailable | None:
    """Returns the failure in a reply with status 200, if any. A partial answer is a failure too."""
    if error := getattr(completion, "error", None):
        return failure_for_status(_status_in(error) or 200, error)
    choices = getattr(completion, "choices", None)
    choice = choices[0] if choices and isinstance(choices, list) else None
    error = getattr(choice, "error", None)
    if error or getattr(choice, "finish_reason", None) == "error":
        # The request was accepted, so an error without a code counts as a server failure.
        return failure_for_status(_status_in(error) or 502, error)
    if not getattr(choice, "message", None):
        return no_answer("a reply that is no chat completion")
    return None


def no_answer(cause: str) -> Unavailable:
    return Unavailable(
        f"The LLM gave no answer ({cause}). Check SYNC_LLM_URL, SYNC_LLM_MODEL and SYNC_LLM_KEY."
    )


def _status_in(error: object) -> int | None:
    for name in ("code", "type"):
        told = str(_fields(error).get(name))
        if len(told) == 3 and told.isdecimal():
            return int(told)
        if told in _STATUS_OF:
            return _STATUS_OF[told]
    return None


def _fields(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


# Some endpoints, such as Ollama, silently drop part of a long prompt. The only sign is their count
# of its tokens. That count alone proves nothing, since we lack their tokenizer and some leave
# cached tokens out. So a suspicious count is tested by sending the prompt again with this padding,
# of about 60 tokens with any tokenizer. If the prompt was cut, the count stays the same.
PADDING = "\n" + " and so on" * 20
_UNCHANGED = 16  # In tokens, and well under the padding's.

# No context is this small. A lower count excludes cached tokens, or is 0 for "not counted".
_FEWEST_TOKENS = 200
_MOST_CHARACTERS_A_TOKEN = 6  # English has four or five, and other languages have fewer.
# Ollama cuts a prompt to its context size or, in later versions, to half of it, give or take a few
# tokens. Context sizes are round numbers, so this detects even a prompt that lost only a line.
_ROUND_SIZES, _GIVE_OR_TAKE = (256, 500), 4


def may_be_cut(prompt: str, tokens: int) -> bool:
    if not _FEWEST_TOKENS <= tokens <= len(prompt.encode(errors="replace")):
        return False
    is_round = any((tokens + _GIVE_OR_TAKE) % size <= 2 * _GIVE_OR_TAKE for size in _ROUND_SIZES)
    return is_round or len(prompt) > tokens * _MOST_CHARACTERS_A_TOKEN


def was_cut(tokens: int, tokens_with_padding: int) -> bool:
    """Returns whether padding left the count unchanged.

    A count that falls comes from a cache, or means that only the padding overflowed.
    """
    return abs(tokens_with_padding - tokens) < _UNCHANGED
