"""`reflect`: has the service's LLM or Hermes's model read a person's reasons."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.text import count_of
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.my_agent.labels import review_labels
from sync_hermes.surfaces.cli.my_agent.principles import review_waiting
from sync_hermes.surfaces.cli.options import HermesHome, Json, Person

if TYPE_CHECKING:
    from sync_hermes.api.client import Client
    from sync_hermes.api.readings import ReadingOutcome

commands = typer.Typer()

ReaderName = Literal["llm", "hermes"]

_NO_READER = (
    "No model is at hand to read with. Set SYNC_LLM_URL and SYNC_LLM_MODEL where the store is, or "
    "run `sync-hermes hermes install` to use Hermes's own, or tell any agent that has our tools: "
    "'Reflect on my decisions', or 'Label the signals in my reasons'. You can state a principle "
    "yourself with `principle add`."
)
_REFLECT_LATER = (
    "\nA model can now propose your principles. Tell a connected agent 'Reflect on my decisions', "
    "or run `sync-hermes reflect` once Hermes or an LLM is set up."
)
_TOO_FEW_REASONS = "It takes three choices with reasons, and room among the proposals that wait."
_NO_UNREAD_REASON = "It takes a choice with a reason that no model has labelled."


@commands.command()
def reflect(
    person: Person = None,
    reader: Annotated[
        ReaderName | None,
        typer.Option(help="Default: the service's LLM if it has one, else Hermes."),
    ] = None,
    home: HermesHome = None,
    signals: Annotated[
        bool, typer.Option("--signals", help="Label the signals in each reason instead.")
    ] = False,
    again: Annotated[bool, typer.Option("--again", help="Read all the reasons anew.")] = False,
    most: Annotated[int, typer.Option(min=1, help="Calls of the model, for each kind.")] = 10,
    as_json: Json = False,
) -> None:
    """Have a model read your reasons, to propose principles and keep their record.

    It is sent your questions, choices and reasons. Each quote that it gives is checked, and nothing
    reaches your agent until you confirm it.
    """
    from sync_hermes.api.principles import LIST_PRINCIPLES
    from sync_hermes.api.signal_labels import LIST_LABELS

    with connect() as client:
        model, outcomes = read_what_is_due(client, person, reader, home, again, most, signals)
        if as_json:
            listed = (
                client.call(LIST_LABELS, person=person)
                if signals
                else client.call(LIST_PRINCIPLES, person=person)
            ).model_dump(mode="json")
            readings = [one.model_dump(mode="json") for one in outcomes]
            print(json.dumps({"reader": model, "readings": readings, **listed}, indent=2))
        elif signals:
            report(outcomes, _NO_UNREAD_REASON)
            if sys.stdin.isatty():
                review_labels(client, person)
            elif any(one.done for one in outcomes):
                output.say("`sync-hermes label review` shows what waits for you.")
        else:
            report(outcomes)
            if sys.stdin.isatty():
                review_waiting(client, person)
            elif any(one.found for one in outcomes):
                output.say("`sync-hermes principle review` shows what waits for you.")
    if failures := [one for one in outcomes if not one.done]:
        raise Unavailable(
            f"A reading failed, and nothing was lost. {' '.join(failures[0].problems)} Try again, "
            "or with a more capable model."
        )


def offer_to_reflect(client: "Client", person: str | None, home: Path | None) -> bool:
    """Offers a model's proposals, and returns whether it read. A failure is only reported."""
    from sync_hermes.api.principles import FEWEST_CHOICES
    from sync_hermes.api.profiles import GET_PROFILE

    if client.call(GET_PROFILE, person=person).choices_count < FEWEST_CHOICES:
        return False
    try:
        name, _ = _choose_reader(client, person, None, home)
    except Unavailable:
        output.remark(_REFLECT_LATER)
        return False
    if not typer.confirm(f"\nHave {name} read your reasons now, and propose principles?", err=True):
        return False
    try:
        _, outcomes = read_what_is_due(client, person, None, home)
        report(outcomes)
        if failures := [one for one in outcomes if not one.done]:
            raise Unavailable(" ".join(failures[0].problems))
    except Unavailable as error:
        output.remark(f"{error} `sync-hermes reflect` tries again.")
    return True


def read_what_is_due(
    client: "Client",
    person: str | None,
    reader: ReaderName | None,
    home: Path | None,
    again: bool = False,
    most: int = 10,
    signals: bool = False,
) -> tuple[str, list["ReadingOutcome"]]:
    """Runs the readings that are due, and returns the reader's name and their outcomes.

    After a reading fails, no more of that kind are tried.
    """
    from sync_hermes.api.readings import DEFAULT_KINDS, RESTART_READINGS, ReadingKind

    name, read = _choose_reader(client, person, reader, home)
    if again:
        client.call(RESTART_READINGS, person=person, kind=ReadingKind.SIGNALS if signals else None)
    output.remark(f"Reading with {name}.")
    outcomes = []
    for kind in [ReadingKind.SIGNALS] if signals else DEFAULT_KINDS:
        for _ in range(most):
            if (outcome := read(kind)) is None:
                break
            outcomes.append(outcome)
            if not outcome.done:
                break
        else:
            output.remark(f"Stopped after {count_of(most, 'call')}. Run it again for what is left.")
    return name, outcomes


def report(outcomes: list["ReadingOutcome"], why_none: str = _TOO_FEW_REASONS) -> None:
    if not outcomes:
        return output.say(
            f"There is nothing new to read. {why_none} `--again` reads the same ones anew."
        )
    for problem in (problem for one in outcomes if one.done for problem in one.problems):
        output.remark(f"Left out: {problem}")
    for kind, noun in (("record", "verdict"), ("principles", "proposal"), ("signals", "label")):
        if found := [one.found for one in outcomes if one.kind == kind and one.done]:
            output.say(
                f"{count_of(sum(found), f'new {noun}')}, from {count_of(len(found), 'reading')}."
            )
    return None


def _choose_reader(
    client: "Client", person: str | None, wanted: ReaderName | None, folder: Path | None
) -> tuple[str, Callable[[str], "ReadingOutcome | None"]]:
    from sync_hermes.api import readings as api
    from sync_hermes.hosts.hermes.home import Home
    from sync_hermes.hosts.hermes.reader import can_read, read_with_hermes

    def with_llm(kind: str) -> "ReadingOutcome | None":
        return client.call(api.READ_WITH_LLM, person=person, kind=kind).outcome

    def with_hermes(kind: str) -> "ReadingOutcome | None":
        if not (task := client.call(api.START_READING, person=person, kind=kind).task):
            return None
        answer = read_with_hermes(home, task)[: api.ANSWER_CHARACTERS]
        return client.call(api.SUBMIT_READING, person=person, id=task.id, answer=answer)

    home, llm = Home.at(folder), client.call(api.GET_READER, person=person).llm
    if llm and wanted != "hermes":
        return llm, with_llm
    if can_read(home) and wanted != "llm":
        return f"the model of the Hermes in {home.folder}", with_hermes
    raise Unavailable(_NO_READER)
