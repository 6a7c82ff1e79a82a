"""Sends drafts to the service, and remembers on this machine which passages a model has read."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from pathlib import Path

from sync_hermes.api import drafts as api
from sync_hermes.api.client import Client
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.core.ids import digest_of_texts
from sync_hermes.people.chats.models import Decision

FOLDER = "passages-read"

_PAGE = 1_000


class Filing:
    """One person's drafts from chats, with a count of what this run has done to them."""

    def __init__(self, client: Client, person: str | None, home: Path) -> None:
        self._client = client
        opened = client.call(api.FILE_LEARNED_DRAFTS, person=person)
        self.person = opened.person
        self.pending = {one.id: one for one in pending_drafts(client, self.person) if one.source}
        self.known = self.no_room = self.withdrawn = 0
        self._filed: set[str] = set()
        # It holds only digests, so an erasure leaves no words behind here.
        self._marks = home / FOLDER / digest_of_texts(opened.owner)
        self.read = set(read_text(self._marks, megabytes=50).split())

    @property
    def filed(self) -> int:
        return len(self._filed & self.pending.keys())

    def file(
        self, decisions: Sequence[Decision], taken_back: Collection[str], read: Collection[str] = ()
    ) -> None:
        """`read` names the passages that a model read for these. Their earlier drafts go."""
        self.withdrawn += len(set(taken_back) - self._filed)
        self.pending = {
            id_: one
            for id_, one in self.pending.items()
            if id_ not in taken_back and one.source not in read
        }
        # If there is no room for all, the most useful get it.
        drafts = [_draft_of(one) for one in sorted(decisions, key=lambda one: -one.usefulness)]
        removals = {"taken_back": list(taken_back), "read_again": list(read)}
        while drafts or any(removals.values()):
            some, drafts = drafts[: api.MOST_AT_ONCE], drafts[api.MOST_AT_ONCE :]
            reply = self._client.call(
                api.FILE_LEARNED_DRAFTS, person=self.person, drafts=some, **removals
            )
            removals = {}
            self.pending |= {one.id: one for one in reply.filed}
            self._filed |= {one.id for one in reply.filed}
            self.known += reply.known
            self.no_room += reply.no_room
        if read and not self.no_room:
            self.read.update(read)
            replace_file(self._marks, "\n".join(self.read), secret=True)


def pending_drafts(client: Client, person: str | None) -> list[api.Draft]:
    drafts: list[api.Draft] = []
    while True:
        page = client.call(api.LIST_DRAFTS, person=person, limit=_PAGE, offset=len(drafts))
        drafts += page.drafts
        if len(drafts) >= page.total or not page.drafts:
            return drafts


def _draft_of(decision: Decision) -> dict[str, object]:
    at = decision.passage.at
    return {
        "question": decision.question,
        "options": decision.options or None,
        "choice": decision.choice,
        "rationale": decision.words,
        "source": decision.passage.source,
        "decided_at": datetime.fromtimestamp(at, UTC) if at else None,
        "usefulness": decision.usefulness,
    }
