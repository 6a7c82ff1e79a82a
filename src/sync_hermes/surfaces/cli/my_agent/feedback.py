"""`feedback`: list the ratings that a person gave to their agent's advice."""

import typer

from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Limit, Offset, Person

group = typer.Typer(name="feedback")


@group.command("list")
def list_feedback(
    person: Person = None, limit: Limit = 50, offset: Offset = 0, as_json: Json = False
) -> None:
    """List a person's feedback, each with the read that it is about."""
    from sync_hermes.api.profiles import LIST_FEEDBACK

    with connect() as client:
        found = client.call(LIST_FEEDBACK, person=person, limit=limit, offset=offset)
    if as_json:
        return output.print_json(found)
    output.table(
        ("Given (UTC)", "Useful", "Read", "Read at", "Comment"),
        (
            (f.given_at, "yes" if f.useful else "no", f.read_id, f.read_at, f.comment)
            for f in found.feedback
        ),
        empty="No feedback yet. It comes from a 👍 or 👎 on the agent's advice.",
    )
    return output.more(len(found.feedback), offset, found.total)
