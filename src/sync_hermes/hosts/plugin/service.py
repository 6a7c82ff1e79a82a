"""The calls that are made from inside a host."""

import json
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

_SECONDS = 3  # The person is waiting for their turn.
_MAX_REPLY = 128 << 20  # It may hold a whole skill.
_REFUSALS = {401: "the key was refused", 429: "the key made too many calls"}


class ServiceError(Exception):
    """Its message is fit for a prompt: it repeats nothing that the other side said."""

    def __init__(self, cause: str, status: int = 0) -> None:
        super().__init__(cause)
        self.status = status


class Read(NamedTuple):
    read_id: str
    confidence: float
    block: str
    signals: list[str]  # Up to three that the person cites most, or leaned to in the interview.


class Service(NamedTuple):
    url: str
    key: str

    def read_profile(self) -> Read:
        reply = self.call("/profile")
        try:
            confidence = float(reply["model_confidence"])
            cited = _most_cited(reply["signals"]) or _leanings(reply.get("interview"))
            return Read(str(reply["read_id"]), confidence, str(reply["context_block"]), cited)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ServiceError("the service's reply was no profile") from None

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
    """By default a POST of the arguments, or without them a GET. Gives the reply's JSON."""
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
        is_local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
        opener = build_opener(_NoRedirects, ProxyHandler({} if is_local else None))
        with opener.open(Request(url, body, headers, method=method), timeout=seconds) as response:
            return json.loads(response.read(_MAX_REPLY))
    except HTTPError as error:
        cause = _REFUSALS.get(error.code, f"the service answered {error.code}")
        raise ServiceError(cause, error.code) from None
    except (OSError, HTTPException, ValueError):
        raise ServiceError("the service did not answer") from None


def _most_cited(signals: list[dict[str, Any]]) -> list[str]:
    def weight(signal: dict[str, Any]) -> float:
        return float(signal.get("share") or signal["reasons"])  # An older service sends no share.

    cited = [signal for signal in signals if signal["reasons"] and not signal.get("disputed")]
    ranked = sorted(cited, key=lambda signal: (not signal["established"], -weight(signal)))
    least = max(map(weight, cited), default=0) / 3
    return [s["label"].lower() for s in ranked if s["established"] or weight(s) >= least][:3]


def _leanings(interview: dict[str, Any] | None) -> list[str]:
    return [name.replace("_", " ") for name in interview["leanings"][:3]] if interview else []


class _NoRedirects(HTTPRedirectHandler):
    """urllib would take the key along to wherever a redirect points."""

    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None
