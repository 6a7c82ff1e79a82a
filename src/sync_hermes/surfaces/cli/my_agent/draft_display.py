"""Prints a draft, for `draft list` and `draft review`."""

from typing import TYPE_CHECKING

from sync_hermes.core.text import one_line
from sync_hermes.surfaces.cli import output

if TYPE_CHECKING:
    from sync_hermes.api.drafts import Draft

NONE_WAIT = (
    "No drafts wait. Your agent files one when you make a real decision, and `sync-hermes learn` "
    "finds those in your past chats."
)


def show_draft(draft: "Draft", place: str = "") -> None:
    output.say(f"{place}{draft.question}", "bold")
    if draft.options:
        output.say(f"  Options: {' | '.join(draft.options)}")
    output.say(f"  Choice:  {draft.choice}")
    output.say(f"  Why:     {one_line(draft.rationale)}")
    if draft.decided_at:
        output.say(f"  Said:    {draft.decided_at:%Y-%m-%d}")
