"""The steps of `learn`: choose histories, pick passages, ask before a model reads, and report."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import typer

from sync_hermes.api.access import ADD_MEMBER, LIST_MEMBERS
from sync_hermes.api.client import Client
from sync_hermes.api.drafts import MOST_LEARNED
from sync_hermes.api.readings import ReadingTask
from sync_hermes.core.errors import Invalid, NotFound, Unavailable
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.language.llm import Llm
from sync_hermes.core.progress import Progress
from sync_hermes.core.settings import Settings
from sync_hermes.core.text import count_of, printable
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.hermes.reader import can_read, model_of, read_with_hermes
from sync_hermes.people.chats import learning
from sync_hermes.people.chats.discovery import histories_here
from sync_hermes.people.chats.filing import Filing
from sync_hermes.people.chats.models import Chat
from sync_hermes.people.chats.passages import Picked, Picking, pick_passages
from sync_hermes.people.chats.readers.history import History
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.my_agent.draft_review import review_drafts
from sync_hermes.surfaces.cli.my_agent.learn_options import LearnOptions
from sync_hermes.surfaces.cli.start.setup.saved import SavedSetup

HOW_TO_EXPORT = (
    "ChatGPT exports your chats under Settings > Data controls, "
    "and Claude under Settings > Privacy."
)
_CHARACTERS_A_TOKEN = 4


class _Model(NamedTuple):
    name: str  # Says to whom the text goes.
    ask: Callable[[ReadingTask], str]


def choose_histories(options: LearnOptions) -> list[Path]:
    found = list(histories_here(Home.at(options.home).folder))
    if not found:
        raise NotFound(
            f"No chat history was found on this machine. {HOW_TO_EXPORT} "
            "Then run `sync-hermes learn FILE.zip`."
        )
    if options.agrees:
        return [path for _, path in found]
    if options.asks:
        return confirmed_histories(found)
    if options.as_json:
        output.print_value({"found": [{"kind": kind, "path": str(path)} for kind, path in found]})
        return []
    for kind, path in found:
        output.say(f"{kind}: sync-hermes learn {shlex.quote(str(path))}")
    output.say("Nothing was read. Run one of these, or add --yes for all.")
    return []


def confirmed_histories(found: Sequence[tuple[str, Path]]) -> list[Path]:
    asked = ((path, printable(f"{kind} is at {path}. Read it?")) for kind, path in found)
    return [path for path, question in asked if typer.confirm(question, True, err=True)]


def run_learn(
    client: Client, person: str | None, paths: Sequence[Path], options: LearnOptions
) -> None:
    settings = Settings.from_environment()
    if not (person or settings.url) and (saved := SavedSetup.load(settings.home)):
        person = saved.person
    if not (person or settings.url):
        raise Invalid("Say whose chats these are with --person, such as --person me.")
    model, embedder = _model_for(options, settings), Embedder(settings.model_dir)
    # A service is asked first, so that a wrong key fails before the long read.
    filing = Filing(client, person, settings.home) if settings.url else None
    handle = filing.person if filing else str(person)
    histories = [History(path.expanduser(), handle, options.speakers) for path in paths]
    with output.progress_bar() as progress:
        picking = pick_passages(_chats_in(histories, progress), embedder, progress)
    left_out = sum((one.left_out for one in histories), Counter[str]())
    messages, chats_read = count_of(picking.messages, "message"), count_of(picking.chats, "chat")
    output.remark(f"Read {messages} of yours, in {chats_read}.")
    for what, count in left_out.items():
        output.remark(f"Left out {what}: {count:,}.")

    filing = filing or _local_filing(client, handle, settings.home)
    marks = () if options.again else filing.read
    unread = [one for one in picking.picked if one.passage.source not in marks]
    read = [one for one in picking.picked if one.passage.source in marks]
    sent = learning.with_later_reversals(learning.likeliest(unread, options.most), read)
    model = model if model and (not sent or _may_send(sent, len(unread), model, options)) else None
    outcome = learning.ModelOutcome()
    with output.progress_bar() as progress:
        if model:
            outcome = learning.learn_with_model(sent, model.ask, filing, embedder, progress)
        else:
            learning.learn_offline(picking.picked, filing, embedder, progress)

    if options.as_json:
        output.print_value(_as_json(picking, filing, model, outcome) | {"left_out": left_out})
    else:
        _report(filing, outcome, options.asks)
    if outcome.cause:
        raise Unavailable(
            f"{count_of(outcome.unread, 'passage')} went unread. {outcome.cause} What was found is "
            "kept: run this again to go on, or add --reader offline."
        )
    if options.asks and filing.pending:
        review_drafts(client, filing.person, options.home)


def _chats_in(histories: Sequence[History], progress: Progress) -> Iterator[Chat]:
    """One history that cannot be read does not stop the others."""
    errors = []
    for history in histories:
        try:
            yield from history.chats(progress)
        except Invalid as error:
            errors.append(error)
    if errors and len(errors) == len(histories):
        raise Invalid(" ".join(map(str, errors)))
    for failed in errors:
        output.remark(f"Passed over {failed}")


def _local_filing(client: Client, person: str, home: Path) -> Filing:
    with suppress(NotFound):
        return Filing(client, person, home)
    team = person.replace("/", "-")
    with suppress(NotFound):
        client.call(LIST_MEMBERS, team=team)
        raise Invalid(f"Nobody here is called {person}, but a team is. Give your own handle.")
    client.call(ADD_MEMBER, team=team, person=person, role="owner")
    output.remark(f"{person} is new here, and was added as `setup` would add them.")
    return Filing(client, person, home)


def _model_for(options: LearnOptions, settings: Settings) -> _Model | None:
    """The LLM is called from this machine, and never by the service, which must not see chats."""
    if options.reader in (None, "llm") and (configured := settings.llm):
        llm = Llm(configured)
        return _Model(
            f"{configured.model} at {urlsplit(configured.url).hostname}",
            lambda task: llm.structured(task.instructions, task.text, task.answer_schema),
        )
    if options.reader in (None, "hermes") and can_read(home := Home.at(options.home)):
        return _Model(model_of(home), lambda task: read_with_hermes(home, task))
    if options.reader == "llm":
        raise Invalid("No LLM is set on this machine. Set SYNC_LLM_URL and SYNC_LLM_MODEL.")
    if options.reader == "hermes":
        raise Invalid("No Hermes with our plugin is here. Run `sync-hermes hermes install`.")
    return None


def _may_send(sent: Sequence[Picked], unread: int, model: _Model, options: LearnOptions) -> bool:
    characters = learning.characters_in(sent)
    of_more = f", the likeliest of {unread:,}," if unread > len(sent) else ""
    output.remark(
        f"{count_of(len(sent), 'passage')}{of_more} may state a decision. With the lines before "
        f"each, that is {characters:,} characters, or about {characters // _CHARACTERS_A_TOKEN:,} "
        f"tokens. They would go to {model.name}, with any of your drafts that they may reverse."
    )
    if options.agrees or (
        options.asks and typer.confirm("Send them? If not, it reads offline", err=True)
    ):
        return True
    if options.reader and not options.asks:
        raise Invalid("Nothing was sent. Add --yes to send them.")
    output.remark(
        "Nothing was sent. Reading offline" + ("." if options.asks else "; add --yes to send them.")
    )
    return False


def _report(filing: Filing, outcome: learning.ModelOutcome, reviews_next: bool) -> None:
    output.say(f"Filed {count_of(filing.filed, 'new draft')}.")
    for count, what in (
        (filing.known, "Filed or recorded before"),
        (filing.withdrawn, "Earlier drafts removed, since you took them back"),
        (outcome.refused, "Findings of the model that failed our checks"),
    ):
        if count:
            output.say(f"{what}: {count:,}.")
    if filing.no_room:
        output.say(f"No more than {MOST_LEARNED:,} may wait. Review some, and run this again.")
    if filing.pending and not reviews_next:
        waiting, person = count_of(len(filing.pending), "draft"), shlex.quote(filing.person)
        output.say(
            f"Waiting: {waiting}. To keep, edit or drop each: sync-hermes draft review {person}"
        )


def _as_json(
    picking: Picking, filing: Filing, model: _Model | None, outcome: learning.ModelOutcome
) -> dict[str, object]:
    return {
        "person": filing.person,
        "reader": model.name if model else "offline",
        "chats": picking.chats,
        "messages": picking.messages,
        "filed": filing.filed,
        "known": filing.known,
        "withdrawn": filing.withdrawn,
        "no_room": filing.no_room,
        "refused": outcome.refused,
        "unread": outcome.unread,
        "waiting": len(filing.pending),
    }
