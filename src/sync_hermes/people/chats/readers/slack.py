"""Reads one person's own messages from a Slack export. Their colleagues' are passed over."""

import html
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby
from operator import itemgetter

from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import fold, listed, shorten
from sync_hermes.people.chats.models import Chat, Turn
from sync_hermes.people.chats.readers.archive import Archive
from sync_hermes.people.chats.readers.fields import seconds_of
from sync_hermes.people.chats.readers.json_stream import items_in

_USERS = re.compile(r"(org_)?users\.json")
_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_TYPED = (None, "thread_broadcast", "file_share")  # Other subtypes are Slack's or a bot's words.
_LINK = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_QUOTES_THE_REST = "&gt;&gt;&gt;"
_MOST_NAMED = 6


def is_export(archive: Archive) -> bool:
    return bool(archive.named(_USERS) and archive.named(_DAY))


def chats_in(archive: Archive, speakers: Collection[str]) -> Iterator[Chat]:
    """Yields a chat for each thread, and one for the rest of each channel's day."""
    names = dict(_names_in(archive))
    own = {_id_of(speaker, names) for speaker in speakers}
    for _, messages in groupby(archive.read_each(archive.named(_DAY), items_in), itemgetter(0)):
        threads: dict[str, Chat] = {}
        for _, message in messages:
            match message:
                case {"bot_id": str()}:
                    pass
                case {"user": str(user), "text": str(text)} if (
                    user in own and message.get("subtype") in _TYPED
                ):
                    at = seconds_of(message.get("ts"))
                    turn = Turn(True, _as_shown(text, names), at, is_to_people=True)
                    threads.setdefault(str(message.get("thread_ts")), []).append(turn)
        yield from threads.values()


def _names_in(archive: Archive) -> Iterator[tuple[str, list[str]]]:
    """Yields each member's id and names, with the one that Slack shows first."""
    for _, user in archive.read_each(archive.named(_USERS), items_in):
        match user:
            case {"id": str(id_)}:
                profile = user["profile"] if isinstance(user.get("profile"), dict) else {}
                names = [profile.get(one) for one in ("display_name", "real_name", "email")]
                names += [user.get("real_name"), user.get("name"), id_]
                yield id_, [one for one in names if one and isinstance(one, str)]


def _id_of(speaker: str, names: Mapping[str, list[str]]) -> str:
    wanted = fold(speaker.removeprefix("@"))
    fits = [id_ for id_, its in names.items() if wanted in map(fold, its)]
    if len(fits) == 1:
        return fits[0]
    shown = [
        f"{shorten(names[id_][0], 30)} ({shorten(id_)})" for id_ in (fits or [*names])[:_MOST_NAMED]
    ]
    some = listed([*shown, "others"] if len(fits or names) > _MOST_NAMED else shown or ["nobody"])
    raise Invalid(
        f"{'several members are' if fits else 'no member is'} called '{shorten(speaker)}'. "
        f"Say who you are there with --speaker, by name, address or id. It has {some}."
    )


def _as_shown(text: str, names: Mapping[str, list[str]]) -> str:
    def shown(link: re.Match[str]) -> str:
        mark, target, label = link.groups()
        return mark.replace("!", "@") + (label or names.get(target, [target])[0])

    return html.unescape(_LINK.sub(shown, text.partition(_QUOTES_THE_REST)[0]))
