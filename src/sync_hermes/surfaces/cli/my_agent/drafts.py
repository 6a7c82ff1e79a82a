"""`draft`: review, list, confirm and discard the decisions that were found in chats."""

import sys
from typing import Annotated

import typer

from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import shorten
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.my_agent.draft_display import NONE_WAIT, show_draft
from sync_hermes.surfaces.cli.options import HermesHome, Json, Limit, Offset, Person

group = typer.Typer(name="draft")

DraftId = Annotated[str, typer.Argument(metavar="ID", help="From `draft list`.")]


@group.command()
def review(person: Person = None, home: HermesHome = None) -> None:
    """Keep, edit or drop each draft with one key."""
    from sync_hermes.surfaces.cli.my_agent.draft_review import review_drafts

    if not sys.stdin.isatty():
        raise Invalid("A review needs a terminal. Use `draft list`, `confirm` and `discard`.")
    with connect() as client:
        review_drafts(client, person, home)


@group.command("list")
def list_drafts(
    person: Person = None, limit: Limit = 50, offset: Offset = 0, as_json: Json = False
) -> None:
    """Show the waiting drafts in full, the most useful first."""
    from sync_hermes.api.drafts import LIST_DRAFTS

    with connect() as client:
        found = client.call(LIST_DRAFTS, person=person, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    if not found.total:
        return output.say(NONE_WAIT)
    for draft in found.drafts:
        show_draft(draft)
        output.say(f"  Expires: {draft.expires_at:%Y-%m-%d}")
        output.say(f"  sync-hermes draft confirm {draft.id} --revision {draft.revision}\n")
    return output.more(len(found.drafts), offset, found.total)


@group.command()
def confirm(
    draft_id: DraftId,
    question: Annotated[str | None, typer.Option(help="Replaces the draft's.")] = None,
    options: Annotated[str | None, typer.Option(help="Replaces the draft's. Split by |.")] = None,
    choice: Annotated[str | None, typer.Option(help="Replaces the draft's.")] = None,
    rationale: Annotated[str | None, typer.Option(help="Your own reason, instead.")] = None,
    team: Annotated[
        str | None, typer.Option(help="Share it with this team. Default: private.")
    ] = None,
    revision: Annotated[
        int | None, typer.Option(help="Refuse if the draft has changed since this revision.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Record a draft as your choice, as it is or with edits."""
    from sync_hermes.api.drafts import CONFIRM_DRAFT

    edits = {"question": question, "options": options, "choice": choice, "rationale": rationale}
    with connect() as client:
        confirmed = client.call(CONFIRM_DRAFT, id=draft_id, team=team, revision=revision, **edits)
    if as_json:
        return output.print_json(confirmed)
    made = confirmed.recorded
    return output.say(f"Recorded '{shorten(made.choice)}' in '{shorten(made.question)}'.")


@group.command()
def discard(draft_id: DraftId, as_json: Json = False) -> None:
    """Delete a draft."""
    from sync_hermes.api.drafts import DISCARD_DRAFT

    with connect() as client:
        gone = client.call(DISCARD_DRAFT, id=draft_id)
    if as_json:
        return output.print_json(gone)
    return output.say(f"Discarded '{shorten(gone.choice)}' in '{shorten(gone.question)}'.")
