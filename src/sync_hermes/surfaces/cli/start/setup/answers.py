"""Takes each answer for `setup` from its flag, else the last run, else a prompt or a default."""

import getpass
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar, get_args

import typer

from sync_hermes.api.access import NewMember
from sync_hermes.api.choice_table import refuse
from sync_hermes.api.fields import AboutPerson, parse
from sync_hermes.core.errors import Invalid, SyncError
from sync_hermes.core.text import fold, listed, shorten
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.supervision import lifecycle
from sync_hermes.people.chats.discovery import histories_here
from sync_hermes.people.choices.readers import ParsedFile, ReadOptions, Unsure
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.my_agent.learn_steps import HOW_TO_EXPORT, confirmed_histories
from sync_hermes.surfaces.cli.start.import_choices import read_asking
from sync_hermes.surfaces.cli.start.import_report import show_columns
from sync_hermes.surfaces.cli.start.setup import agents
from sync_hermes.surfaces.cli.start.setup.agents import Agent
from sync_hermes.surfaces.cli.start.setup.flags import AgentKind, Flags, ServiceMode
from sync_hermes.surfaces.cli.start.setup.saved import SavedSetup

_Answer = TypeVar("_Answer")
_Word = TypeVar("_Word", bound=str)

_MOST_NAMED = 8


class Answers(NamedTuple):
    person: str
    team: str
    chats: list[Path]
    interview: bool
    reading: ParsedFile | None
    agent: Agent | None
    wants_no_agent: bool
    service_mode: ServiceMode


def collect_answers(
    flags: Flags, last: SavedSetup | None, present: ServiceMode | None, asks: bool
) -> Answers:
    """Collects all the answers.

    `present` is how the service runs now, or None if that is not set.
    """
    person = _person(flags, last, asks)
    own = last if last and fold(last.person) == fold(person) else None
    team = flags.team or (own.team if own else person.replace("/", "-"))
    team = parse(NewMember, {"team": team, "person": person}).team
    chats, interview, reading = _first_choices(flags, person, asks, is_new=own is None)
    kind, folder = _agent(flags, own, asks)
    agent = agents.agent_of(kind or "none", folder)
    declined = last and last.keeping == "none"
    how = flags.service_mode or present or ("none" if declined else _service_mode(asks))
    return Answers(person, team, chats, interview, reading, agent, kind == "none", how)


def _person(flags: Flags, last: SavedSetup | None, asks: bool) -> str:
    def checked(handle: str) -> str:
        return str(parse(AboutPerson, {"person": handle}).person)

    if flags.person is not None:
        return checked(flags.person)
    if last:
        return last.person
    if not asks:
        raise typer.BadParameter("Say who you are with --person, such as --person me.")
    login = "me"
    with suppress(KeyError, OSError):  # A container's user may have no name.
        login = getpass.getuser()
    return _ask("Your handle (if you bring a file of choices, as it names you)", login, checked)


def _first_choices(
    flags: Flags, person: str, asks: bool, is_new: bool
) -> tuple[list[Path], bool, ParsedFile | None]:
    def read(path: str | Path) -> ParsedFile:
        return _read(Path(path).expanduser(), person, flags.skip_bad, asks)

    if flags.file or flags.interview is not None or not asks:
        return [], bool(flags.interview), read(flags.file) if flags.file else None
    found = list(histories_here(Home.at(flags.home).folder))
    output.remark(
        "\nA profile comes from choices, and your reasons for them.\n"
        "  chats      Find them in your chats with ChatGPT, Claude, Claude Code or Hermes\n"
        "  interview  Answer a few made-up dilemmas, once the rest is set up\n"
        "  import     Read your choices from a file\n"
        "  later      None of these, for now"
    )
    default = "later" if not is_new else "chats" if found else "interview"
    how = _pick("Which", ("chats", "interview", "import", "later"), default)
    if how == "chats":
        return confirmed_histories(found) or _ask_for_an_export(), False, None
    return [], how == "interview", _ask("The file", None, read) if how == "import" else None


def _ask_for_an_export() -> list[Path]:
    def existing(text: str) -> list[Path]:
        if text and not Path(text).expanduser().exists():
            raise Invalid(f"{text} does not exist.")
        return [Path(text)] if text else []

    output.remark(HOW_TO_EXPORT)
    return _ask("The export's zip (or Enter, to run `learn` later)", "", existing)


def _read(path: Path, person: str, skip_bad: bool, asks: bool) -> ParsedFile:
    try:
        reading = read_asking(path, ReadOptions(), asks)
    except Unsure as unsure:
        raise Invalid(
            f"{unsure}\nThese are flags of `sync-hermes import`. Run `setup` without the file, "
            "and then import it."
        ) from None
    show_columns(reading)
    if reading.bad_rows and not (skip_bad and reading.rows):
        raise refuse(reading.bad_rows)
    people = {fold(row.person): shorten(row.person, 30) for row in reading.rows}
    if fold(person) not in people:
        names = list(people.values())
        others = [f"{len(names) - _MOST_NAMED:,} more"] if names[_MOST_NAMED:] else []
        raise Invalid(
            f"{path} has no choice of {person}'s, but of {listed(names[:_MOST_NAMED] + others)}. "
            "Say which you are with --person, or bring it in with `sync-hermes import`."
        )
    return reading


def _agent(
    flags: Flags, own: SavedSetup | None, asks: bool
) -> tuple[AgentKind | None, Path | None]:
    kind, folder = flags.named_agent, flags.home or flags.project
    if own and own.agent and kind in (None, own.agent):
        if own.agent == "hermes" and own.folder and not folder:
            return own.agent, Home(own.folder).active().folder
        return own.agent, folder or own.folder
    if kind is None:
        found = agents.found()
        kind = found[0] if found else None
        if asks:
            output.remark(f"\nFound: {listed(found) if found else 'no Hermes and no Claude Code'}.")
            picked = _pick("Your agent", get_args(AgentKind), kind or "none")
            kind = picked if found or picked != "none" else None
    if kind == "claude-code" and folder is None and asks:
        folder = _ask("The folder that you run `claude` in", str(Path.cwd()), _folder)
    return kind, folder


def _folder(text: str) -> Path:
    if not Path(text).expanduser().is_dir():
        raise Invalid(f"{text} is no folder.")
    return Path(text)


def _service_mode(asks: bool) -> ServiceMode:
    if not lifecycle.IS_POSSIBLE:
        return "none"
    if not asks:  # A service unit outlasts the login session, so it needs an explicit answer.
        return "background"
    output.remark("\nYour agent reads the profile from a small service on this machine.")
    if manager := lifecycle.available_manager():
        output.remark(f"  login       Run it now and at each login, by {manager.name}")
    output.remark(
        "  background  Run it now, until the next reboot\n"
        "  none        Leave it to me, with `sync-hermes serve`"
    )
    ways: tuple[ServiceMode, ...] = get_args(ServiceMode)[0 if manager else 1 :]
    return _pick("Which", ways, ways[0])


def _pick(question: str, words: tuple[_Word, ...], default: _Word) -> _Word:
    def meant(text: str) -> _Word:
        matches = [word for word in words if word.startswith(text.lower())]
        if len(matches) != 1:
            raise Invalid(f"Type one of {listed(words)}.")
        return matches[0]

    return _ask(f"{question} ({', '.join(words)})", default, meant)


def _ask(question: str, default: str | None, understand: Callable[[str], _Answer]) -> _Answer:
    while True:
        try:
            return understand(typer.prompt(question, default=default, err=True).strip())
        except SyncError as error:
            output.remark(str(error))
