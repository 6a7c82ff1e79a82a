"""What a call touches, as far as a gate can tell from the call alone."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

AREAS = ("mail", "calendar", "production", "vms")


class Touch(StrEnum):
    """Ordered from the least impact to the most."""

    NO = "no"
    READ = "read"
    UNKNOWN = "unknown"  # A command ran, and its text does not show what it touches.
    CHANGED = "changed"


class Effect(NamedTuple):
    touches: Mapping[str, Touch]
    has_effect: bool = False
    shows_mail: str | None = None  # `listing` or `message`.


NOTHING = Effect({})

_WORDS = {
    "mail": r"himalaya|gmail|sendmail|msmtp|swaks|(?:neo)?mutt|notmuch|mailx?|maildir|imap|smtp",
    "calendar": r"calendar|gcalcli|khal|caldav|vdirsyncer",
    "vms": r"virsh|virt-\w+|qm|pct|pvesh|vboxmanage|vagrant|multipass|lxc|incus|qemu[\w-]*|ec2",
}
_NAMED = {area: re.compile(rf"(?<![\w-])(?:{it})(?![\w-])", re.I) for area, it in _WORDS.items()}


def named_in(command: str, touch: Touch) -> dict[str, Touch]:
    return {area: touch for area, words in _NAMED.items() if words.search(command)}


def overall(calls: Iterable[Mapping[str, str]]) -> dict[str, Touch]:
    found = dict.fromkeys(AREAS, Touch.NO)
    for touches in calls:
        for area, touch in touches.items():
            found[area] = max(found[area], Touch(touch), key=list(Touch).index)
    return found
