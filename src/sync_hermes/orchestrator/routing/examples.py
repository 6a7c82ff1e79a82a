"""The requests that the router learns from."""

import re
from importlib.resources import files
from itertools import cycle

from sync_hermes.orchestrator.routing.routes import READS, WRITES

OPEN = "open"
OFF_TOPIC = "off_topic"

_SLOTS = ("topic", "choice")


def examples() -> list[tuple[str, str]]:
    """Each request, with its skill, `OPEN` or `OFF_TOPIC`."""
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in files(__package__).joinpath("examples.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            lines = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    for skill in (*READS, *WRITES):  # An agent that has read the card may send just an id.
        sections[skill].append(skill.replace("_", " "))
    fillers = {slot: cycle(sections.pop(slot)) for slot in _SLOTS}
    return [
        (re.sub(r"\{(\w+)\}", lambda slot: next(fillers[slot[1]]), text), label)
        for label, texts in sections.items()
        for text in texts
    ]
