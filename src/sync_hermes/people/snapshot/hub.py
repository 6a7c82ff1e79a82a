"""A client for the hub, Snapshot's GraphQL API, which fetches votes and proposals."""

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from time import sleep
from typing import Any, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ValidationError

from sync_hermes.core.errors import Invalid, NotFound, Unavailable
from sync_hermes.core.progress import Progress
from sync_hermes.core.response_limits import read_reply
from sync_hermes.core.retrying import retry_while_busy
from sync_hermes.core.settings import SnapshotSettings
from sync_hermes.core.sql import chunks
from sync_hermes.core.text import shorten
from sync_hermes.core.urls import is_loopback
from sync_hermes.people.snapshot.models import Proposal, Vote

API = "https://hub.snapshot.org/graphql"

# The hub's own limits.
PAGE = 1_000
MAX_SKIP = 5_000
_MAX_IDS = 100

_RETRY_SECONDS = 200  # The total wait for one request. The hub's rate limit is per minute.
_REPLY_SECONDS = 60
_REPLY_BYTES = 64 << 20  # A page in which every reason is as long as allowed is 30 MB at most.
# The hub's messages when its database fails.
_OWN_FAILURES = ("request failed", "Unexpected error")
_UNREADABLE = "Snapshot's answer is not as its API describes. Try again later."

_SPACE = "query ($id: String!) { space(id: $id) { id } }"
_VOTES = """query ($where: VoteWhere, $first: Int!, $skip: Int!) {
  votes(where: $where, first: $first, skip: $skip, orderBy: "created", orderDirection: asc) {
    id voter created choice reason proposal { id }
  }
}"""
_PROPOSALS = """query ($where: ProposalWhere, $first: Int!) {
  proposals(where: $where, first: $first) { id title body choices type privacy start end flagged }
}"""

_Model = TypeVar("_Model", bound=BaseModel)


class _Reply(NamedTuple):
    status: int
    data: object
    error: str  # The first GraphQL error, which can come with status 200.
    pause: int  # The seconds that the rate limit asks for before the next request.

    def is_busy(self) -> bool:
        return self.status == 429 or self.status >= 500 or self.error in _OWN_FAILURES


class Hub:
    def __init__(self, settings: SnapshotSettings, progress: Progress) -> None:
        import httpx2  # Slow to import, and most commands never call Snapshot.

        self._url = settings.stand_in or API
        self._progress = progress
        self._pause = 0
        self._http = httpx2.Client(
            headers={"X-Api-Key": settings.key} if settings.key else {},
            follow_redirects=False,  # A redirect would send the key to another address.
            timeout=httpx2.Timeout(_REPLY_SECONDS, connect=10),
            trust_env=not is_loopback(self._url),  # A proxy cannot reach the loopback.
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def check_space(self, space: str) -> None:
        """Raises if the space does not exist. A query for its votes would just return none."""
        if self._ask("space", _SPACE, id=space) is None:
            raise NotFound(
                f"Snapshot has no space '{space}'. Paste the link of its page on snapshot.box."
            )

    def votes(self, space: str, second: int, skip: int) -> list[Vote]:
        """Fetches a page of votes from that second on, ordered by date and then by id."""
        where = {"space": space, "created_gte": second}
        votes = _listed(Vote, self._ask("votes", _VOTES, where=where, first=PAGE, skip=skip))
        dates = [second, *(vote.created for vote in votes)]
        if dates != sorted(dates):  # Paging by unsorted dates might never end.
            raise Unavailable(_UNREADABLE)
        return votes

    def proposals(self, ids: Collection[str]) -> dict[str, Proposal]:
        found: list[Proposal] = []
        for part in chunks(ids, _MAX_IDS):
            self._progress("Reading proposals", len(found), len(ids))
            given = self._ask("proposals", _PROPOSALS, where={"id_in": part}, first=len(part))
            found += _listed(Proposal, given)
        return {proposal.id: proposal for proposal in found}

    def _ask(self, field: str, query: str, **variables: object) -> object:
        if self._pause:
            self._wait(self._pause)
        reply = retry_while_busy(
            lambda: self._send({"query": query, "variables": variables}),
            _Reply.is_busy,
            asked_pause=lambda busy: busy.pause or None,
            seconds=_RETRY_SECONDS,
            sleep=self._wait,
        )
        if not reply.is_busy():
            self._pause = min(reply.pause, _RETRY_SECONDS)
            return _field_of(reply, field)
        if reply.status == 429:
            raise Unavailable(
                "Snapshot's rate limit does not lift. Try again later, or set SYNC_SNAPSHOT_KEY."
            )
        cause = reply.error or f"HTTP {reply.status}"
        raise Unavailable(f"Snapshot keeps failing ({cause}). Try again later.")

    def _wait(self, seconds: float) -> None:
        self._progress(f"Waiting {seconds:.0f} s, as Snapshot is busy", 0, None)
        sleep(seconds)

    def _send(self, request: dict[str, object]) -> _Reply:
        import httpx2

        try:
            with self._http.stream("POST", self._url, json=request) as response:
                body = _read_body(response.iter_bytes())
        except httpx2.HTTPError as error:
            raise Unavailable(
                f"No answer from Snapshot ({type(error).__name__}). "
                "Check the network, and try again."
            ) from None
        spent = response.headers.get("RateLimit-Remaining") == "0"
        asked = response.headers.get("RateLimit-Reset" if spent else "Retry-After", "")
        pause = max(int(asked), 1) if asked.isdecimal() and len(asked) < 10 else 0
        return _Reply(response.status_code, *_data_and_error(body), pause)


def _read_body(parts: Iterable[bytes]) -> bytes:
    advice = "If that lasts, go past it with --since."
    return read_reply(
        parts, "Snapshot", most_bytes=_REPLY_BYTES, seconds=_REPLY_SECONDS, if_too_large=advice
    )


def _data_and_error(body: bytes) -> tuple[object, str]:
    with suppress(ValueError, RecursionError):
        match json.loads(body):
            case {"errors": [{"message": str(message)}, *_]}:
                return None, shorten(message, 200)
            case {"data": data, **rest} if not rest.get("errors"):
                return data, ""
    return None, ""


def _field_of(reply: _Reply, field: str) -> object:
    if reply.status == 401:
        raise Invalid("Snapshot refused the key. Correct SYNC_SNAPSHOT_KEY, or unset it.")
    if reply.error:
        raise Unavailable(f"Snapshot refused the query: {reply.error}")
    if reply.status != 200:
        raise Unavailable(f"Snapshot answered HTTP {reply.status}. Try again later.")
    if not (isinstance(reply.data, dict) and field in reply.data):
        raise Unavailable(_UNREADABLE)
    return reply.data[field]


def _listed(model: type[_Model], given: Any) -> list[_Model]:
    with suppress(ValidationError):
        if isinstance(given, list):
            return [model.model_validate(one) for one in given]
    raise Unavailable(_UNREADABLE)
