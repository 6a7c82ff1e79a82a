"""Goes through the waiting drafts at a terminal, with one key for each."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

import typer

from sync_hermes.api.client import Client
from sync_hermes.api.drafts import CONFIRM_DRAFT, DISCARD_DRAFT, Draft
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from sync_hermes.core.text import count_of
from sync_hermes.people.chats.filing import pending_drafts
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.my_agent.draft_display import NONE_WAIT, show_draft
from sync_hermes.surfaces.cli.my_agent.principles import review_waiting
from sync_hermes.surfaces.cli.my_agent.reflect import offer_to_reflect

_KEYS = "k keep · e edit · d drop · s skip · u undo a drop · q quit"


def review_drafts(client: Client, person: str | None, home: Path | None = None) -> None:
    if not (drafts := pending_drafts(client, person)):
        output.say(NONE_WAIT)
        return
    review = _Review(client, drafts)
    try:
        with suppress(KeyboardInterrupt, EOFError, typer.Abort):
            review.run()
    finally:
        review.carry_out_drop()
    kept, dropped = review.done["kept"], review.done["dropped"]
    left = len(drafts) - kept - dropped
    output.say(
        f"\nKept {kept:,} and dropped {dropped:,}. Still waiting: {count_of(left, 'draft')}."
    )
    if kept and offer_to_reflect(client, person, home):
        review_waiting(client, person)


class _Review:
    def __init__(self, client: Client, drafts: list[Draft]) -> None:
        self._client, self._drafts = client, drafts
        self._dropped: Draft | None = None  # A drop is final, so it waits for the next key.
        self.done = Counter[str]()

    def run(self) -> None:
        at = 0
        while at < len(self._drafts):
            output.say()
            show_draft(draft := self._drafts[at], f"({at + 1} of {len(self._drafts)}) ")
            key = _key_among("kedsqu" if self._dropped else "kedsq")
            if key == "u":
                self._dropped, at = None, at - 1
                continue
            self.carry_out_drop()
            if key == "q":
                return
            if key == "d":
                self._dropped = draft
            elif key != "s" and not self._keep(draft, _edits() if key == "e" else {}):
                continue
            at += 1
            if self._dropped and at == len(self._drafts):
                output.remark("  That was the last. u undoes the drop, and any other key goes on.")
                if typer.getchar().lower() == "u":
                    self._dropped, at = None, at - 1

    def carry_out_drop(self) -> None:
        if draft := self._dropped:
            self._dropped = None
            with suppress(Conflict, NotFound):  # It was dealt with elsewhere meanwhile.
                self._client.call(DISCARD_DRAFT, id=draft.id)
            self.done["dropped"] += 1

    def _keep(self, draft: Draft, edits: dict[str, str]) -> bool:
        """Returns False if the edits need another try."""
        try:
            self._client.call(CONFIRM_DRAFT, id=draft.id, revision=draft.revision, **edits)
        except (Invalid, Conflict, NotFound) as error:
            output.remark(f"That was not kept: {error}")
            return not (edits and isinstance(error, Invalid))
        self.done["kept"] += 1
        return True


def _key_among(keys: str) -> str:
    output.remark(f"  {_KEYS}")
    while len(key := typer.getchar().lower()) != 1 or key not in keys:
        if not key:  # The terminal has closed.
            raise EOFError
    return key


def _edits() -> dict[str, str]:
    output.remark("  Type a new wording, or Enter to leave it.")
    labels = {"question": "Question", "choice": "Choice", "rationale": "Why"}
    typed = {
        name: typer.prompt(f"  {label}", "", show_default=False, err=True)
        for name, label in labels.items()
    }
    return {name: text for name, text in typed.items() if text.strip()}
