"""The parts that several histories write alike: times, content blocks, and branches."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import TypeVar

_LATEST = datetime(2200, 1, 1, tzinfo=UTC).timestamp()

_Node = TypeVar("_Node")


def seconds_of(written: object) -> float:
    """Reads Unix seconds or milliseconds, or ISO 8601. Returns 0 for anything else."""
    if not isinstance(written, str | int | float):
        return 0
    try:
        if isinstance(written, str) and "-" in written:
            moment = datetime.fromisoformat(written)
            written = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        seconds = float(written)
    except (ValueError, OverflowError):
        return 0
    seconds = seconds / 1000 if seconds > _LATEST else seconds
    return seconds if 0 < seconds < _LATEST else 0


def text_of(content: object) -> str:
    """The text of a message, without its images, its tool calls or a model's reasoning."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = []
    for block in content:
        match block:
            case (
                str(text)
                | {"type": "text", "text": str(text)}
                | {"content_type": "audio_transcription", "text": str(text)}
            ):
                texts.append(text)
    return "\n\n".join(texts)


def kept_branch(nodes: Mapping[str, tuple[object, _Node]], last: object) -> list[_Node]:
    """Returns the nodes from the root to `last`. Each id maps to its parent's id and its node.

    The other branches are messages that the person edited or took back.
    """
    branch: dict[str, _Node] = {}
    while isinstance(last, str) and last in nodes and last not in branch:
        parent, branch[last] = nodes[last]
        last = parent
    return [*reversed(branch.values())]
