"""A client for Fathom's API, which lists meetings and fetches transcripts.

Errors never include the response or the network's message, which may hold the key or a share link.
"""

import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, Self

from sync_hermes.core.errors import Invalid, NotFound, SyncError, Unavailable
from sync_hermes.core.response_limits import read_reply
from sync_hermes.core.retrying import retry_while_busy
from sync_hermes.core.text import shorten
from sync_hermes.core.urls import is_loopback
from sync_hermes.teams.decisions.fathom.links import link_of

API = "https://api.fathom.ai/external/v1"

_RETRY_SECONDS = 120  # The total wait for one call. Fathom's rate limit is per minute.
_REPLY_SECONDS = 60
_REPLY_BYTES = 32 << 20  # A day of speech is a few megabytes.
_UNREADABLE = "Fathom's answer is not as its API describes. Try again, or paste the transcript."


class Recording(NamedTuple):
    id: int
    title: str | None
    held_on: date | None
    links: tuple[str, ...]
    transcript: list[dict[str, Any]] | None  # None when the meeting came without one.


class _Reply(NamedTuple):
    status: int
    retry_after: str
    body: bytes

    def is_busy(self) -> bool:
        return self.status == 429 or self.status >= 500


def recording_of(meeting: object) -> Recording:
    """Parses a meeting from a page or a webhook. Only its id is required."""
    fields = meeting if isinstance(meeting, dict) else {}
    number = fields.get("recording_id")
    if isinstance(number, str) and number.isdecimal() and len(number) < 20:
        number = int(number)
    if type(number) is not int or not 0 <= number < 1 << 63:
        raise Invalid("This is not a Fathom meeting: it needs a whole number as its recording_id.")

    def texts(*names: str) -> list[str]:
        return [value for name in names if isinstance(value := fields.get(name), str)]

    titles = (shorten(text, 200) for text in texts("title", "meeting_title"))
    return Recording(
        id=number,
        title=next(filter(None, titles), None),
        held_on=_first_day(texts("recording_start_time", "scheduled_start_time", "created_at")),
        links=_links(texts("url", "share_url")),
        transcript=_turns(fields.get("transcript")) or None,
    )


class Fathom:
    def __init__(
        self, key: str, api: str = API, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        import httpx2  # Slow to import, and most commands never call Fathom.

        key = key.strip()
        if not (key and key.isascii() and key.isprintable()):
            raise Invalid("The Fathom key is empty, or holds odd characters. Copy it again.")
        self._sleep = sleep
        self._http = httpx2.Client(
            base_url=api,
            headers={"X-Api-Key": key, "Accept": "application/json"},
            follow_redirects=False,  # A redirect would send the key to another address.
            timeout=httpx2.Timeout(_REPLY_SECONDS, connect=10),
            trust_env=not is_loopback(api),  # A proxy cannot reach the loopback.
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def page(
        self, cursor: str | None = None, since: date | None = None
    ) -> tuple[list[Recording], str | None]:
        """Returns a page of meetings without transcripts, and the next page's cursor if any."""
        query = {"cursor": cursor} if cursor else {}
        if since is not None:
            query["created_after"] = f"{since.isoformat()}T00:00:00Z"
        reply = self._get("/meetings", query)
        items, following = reply.get("items"), reply.get("next_cursor")
        if not isinstance(items, list) or not isinstance(following, str | None):
            raise Unavailable(_UNREADABLE)
        if cursor and following == cursor:  # A repeated cursor would make the caller loop forever.
            raise Unavailable(_UNREADABLE)
        try:
            return [recording_of(item) for item in items], following or None
        except Invalid:
            raise Unavailable(_UNREADABLE) from None

    def transcript(self, recording_id: int) -> list[dict[str, Any]]:
        turns = _turns(self._get(f"/recordings/{recording_id:d}/transcript", {}).get("transcript"))
        if turns is None:
            raise Unavailable(_UNREADABLE)
        return turns

    def _get(self, path: str, query: dict[str, str]) -> dict[str, Any]:
        reply = retry_while_busy(
            lambda: self._send(path, query),
            _Reply.is_busy,
            asked_pause=lambda busy: _seconds_in(busy.retry_after),
            seconds=_RETRY_SECONDS,
            sleep=self._sleep,
        )
        if reply.is_busy():
            raise Unavailable(
                f"Fathom is too busy to answer (HTTP {reply.status}). Try again later."
            )
        if reply.status != 200:
            raise _refusal(reply.status)
        with suppress(ValueError, RecursionError):
            if isinstance(fields := json.loads(reply.body), dict):
                return fields
        raise Unavailable(_UNREADABLE)

    def _send(self, path: str, query: dict[str, str]) -> _Reply:
        import httpx2

        try:
            with self._http.stream("GET", path, params=query) as response:
                body = _whole(response.iter_bytes()) if response.status_code == 200 else b""
                return _Reply(response.status_code, response.headers.get("Retry-After", ""), body)
        except httpx2.HTTPError as error:
            raise Unavailable(
                f"No answer from Fathom ({type(error).__name__}). Check the network, and try again."
            ) from None


def _whole(parts: Iterable[bytes]) -> bytes:
    advice = "Paste the transcript in parts."
    return read_reply(
        parts, "Fathom", most_bytes=_REPLY_BYTES, seconds=_REPLY_SECONDS, if_too_large=advice
    )


def _refusal(status: int) -> SyncError:
    if status in (401, 403):
        return Invalid("Fathom refused the key. Run `sync-hermes fathom connect` again.")
    if status == 404:
        return NotFound("Fathom has no such recording for this key. Paste the transcript instead.")
    return Unavailable(f"Fathom answered HTTP {status}. Try again, or paste the transcript.")


def _seconds_in(retry_after: str) -> float | None:
    """Parses `Retry-After`, which holds either seconds or a date."""
    with suppress(ValueError):
        if (seconds := float(retry_after)) >= 0:
            return seconds
    try:
        moment = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return None
    left = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)
    return max(left.total_seconds(), 1)  # Our clock may be ahead of Fathom's.


def _first_day(times: Iterable[str]) -> date | None:
    for text in times:
        with suppress(ValueError):
            return datetime.fromisoformat(text).date()
    return None


def _links(urls: Iterable[str]) -> tuple[str, ...]:
    links = []
    for url in urls:
        with suppress(Invalid):
            links.append(link_of(url))
    return tuple(dict.fromkeys(links))


def _turns(value: object) -> list[dict[str, Any]] | None:
    """Returns None if any turn is malformed, since a part would be taken for the whole meeting."""
    if isinstance(value, list) and all(isinstance(turn, dict) for turn in value):
        return value
    return None
