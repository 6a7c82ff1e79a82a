"""Reads the `conversations.json` of a ChatGPT or a Claude export."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sync_hermes.core.errors import Invalid
from sync_hermes.people.chats.models import Chat, Turn
from sync_hermes.people.chats.readers.archive import Archive
from sync_hermes.people.chats.readers.fields import kept_branch, seconds_of, text_of
from sync_hermes.people.chats.readers.json_stream import items_in

NAME = re.compile(r"conversations.*\.json")  # ChatGPT numbers the parts of a large export.

_MOST_STRANGE = 100  # In a row. One damaged chat is passed over, but this many are another file.
_NO_CHATS = "it holds no chats of ChatGPT or Claude. Give the export as you downloaded it."


def chats_in(archive: Archive, names: Sequence[str], left_out: Counter[str]) -> Iterator[Chat]:
    read = strange = 0
    for _, item in archive.read_each(names, items_in):
        match item:
            case {"mapping": dict(mapping)}:
                yield _from_chatgpt(item, mapping)
            case {"chat_messages": list(messages)}:
                yield _from_claude(item, messages)
            case _:
                left_out["damaged chats"] += 1
                if (strange := strange + 1) > _MOST_STRANGE:
                    raise Invalid(_NO_CHATS)
                continue
        read, strange = read + 1, 0
    if not read:
        raise Invalid(_NO_CHATS)


def _from_chatgpt(chat: Mapping[str, Any], mapping: Mapping[str, Any]) -> Chat:
    nodes = {
        id_: (node.get("parent"), node.get("message"))
        for id_, node in mapping.items()
        if isinstance(node, dict)
    }
    if str(last := chat.get("current_node")) not in nodes:
        last = max(reversed(nodes), key=lambda id_: _time(nodes[id_][1]), default=None)
    at, turns = seconds_of(chat.get("create_time")), []
    for message in kept_branch(nodes, last):
        match message:
            case {"metadata": {"is_visually_hidden_from_conversation": True}}:
                pass
            case {"author": {"role": "user" | "assistant" as role}, "content": {"parts": parts}}:
                at = _time(message) or at
                turns.append(Turn(role == "user", text_of(parts), at))
    return turns


def _time(message: object) -> float:
    return seconds_of(message.get("create_time")) if isinstance(message, dict) else 0


def _from_claude(chat: Mapping[str, Any], messages: Sequence[object]) -> Chat:
    """Older exports name no parents. In newer ones, the newest message ends the kept branch."""
    nodes: dict[str, tuple[object, Mapping[str, Any]]] = {}
    previous = None
    for number, message in enumerate(messages):
        if isinstance(message, dict):
            id_ = str(message.get("uuid") or number)
            id_ = str(number) if id_ in nodes else id_
            nodes[id_], previous = (message.get("parent_message_uuid") or previous, message), id_
    last = max(
        reversed(nodes), key=lambda id_: seconds_of(nodes[id_][1].get("created_at")), default=None
    )
    at, turns = seconds_of(chat.get("created_at")), []
    for message in kept_branch(nodes, last):
        at = seconds_of(message.get("created_at")) or at
        text = text_of(message.get("content")) or text_of(message.get("text"))
        turns.append(Turn(message.get("sender") == "human", text, at))
    return turns
