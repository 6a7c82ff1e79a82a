"""A small HTTP client for the service, used by the Hermes plugin and the Claude Code hook."""

import json
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

BACKGROUND_SECONDS = 60  # For a call between turns, which nobody waits for.

_SECONDS = 3  # Short, since the user is waiting for an answer.
_MAX_REPLY = 128 << 20  # A reply may hold a whole skill.
_END_CHARACTERS = 1_000
_REFUSALS = {401: "the key was refused", 429: "the key made too many calls"}


class ServiceError(Exception):
    """Its message is safe for a prompt, since it never quotes the server's reply."""

    def __init__(self, cause: str, status: int = 0) -> None:
        super().__init__(cause)
        self.status = status


class Read(NamedTuple):
    read_id: str
    confidence: float
    block: str


class Service(NamedTuple):
    url: str
    key: str

    def read_profile(self) -> Read:
        reply = self.call("/profile")
        try:
            confidence = float(reply["model_confidence"])
            return Read(str(reply["read_id"]), confidence, str(reply["context_block"]))
        except (KeyError, TypeError, ValueError):
            raise ServiceError("the service's reply was no profile") from None

    def find_precedents(self, message: str | None, known: list[str]) -> tuple[str, list[str]]:
        """Returns precedents as text, and their ids: the top ones if no message, none on error."""
        asked: dict[str, Any] = {"known": known}
        if message is not None:
            asked["situation"] = _ends_of(message)
        try:
            reply = self.post("/precedents", asked)
            return str(reply["block"]), [str(one["id"]) for one in reply["precedents"]]
        except (ServiceError, KeyError, TypeError):
            return "", []

    def send_thumb(self, read_id: str, useful: bool) -> None:
        self.post("/feedback", {"read_id": read_id, "useful": useful})

    def post(self, path: str, arguments: dict[str, Any]) -> Any:
        return self.call(path, arguments)

    def call(self, path: str, arguments: dict[str, Any] | None = None, **how: Any) -> Any:
        return exchange(self.url and f"{self.url}/api/agent/v1{path}", self.key, arguments, **how)


def exchange(
    url: str,
    key: str,
    arguments: dict[str, Any] | None,
    seconds: float = _SECONDS,
    more_headers: dict[str, str] | None = None,
    method: str | None = None,
) -> Any:
    """Returns the reply's JSON. Sends a POST by default, or a GET if `arguments` is None."""
    if not (url and key):
        raise ServiceError("the service's address or key is not set")
    headers = {
        "Authorization": f"Bearer {key}",
        "Content-Type": "application/json",
        "User-Agent": "sync-hermes-plugin",
        **(more_headers or {}),
    }
    body = None if arguments is None else json.dumps(arguments).encode()
    try:
        opener = build_opener(_NoRedirects, ProxyHandler({} if is_local(url) else None))
        with opener.open(Request(url, body, headers, method=method), timeout=seconds) as response:
            return json.loads(response.read(_MAX_REPLY))
    except HTTPError as error:
        cause = _REFUSALS.get(error.code, f"the service answered {error.code}")
        raise ServiceError(cause, error.code) from None
    except (OSError, HTTPException, ValueError):
        raise ServiceError("the service did not answer") from None


def is_local(url: str) -> bool:
    try:
        return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    except ValueError:
        return False


def _ends_of(message: str) -> str:
    """Keeps the two ends of a long message, since the middle is usually pasted material."""
    if len(message) > 2 * _END_CHARACTERS:
        message = f"{message[:_END_CHARACTERS]}\n{message[-_END_CHARACTERS:]}"
    return message.replace("\0", " ").encode(errors="replace").decode()


class _NoRedirects(HTTPRedirectHandler):
    """Refuses redirects, since urllib would send the key to the new address."""

    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None
