"""Groups a scenario's options by side, so that the views count Agree and Strongly agree as one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sync_hermes.core.text import fold
from sync_hermes.people.choices.sides import plain_form, reply_of, sides_of
from sync_hermes.teams.views.record import OTHER

DELETED = "\n"  # Starts the placeholder for deleted text. No real choice has a line break.


class Taken(NamedTuple):
    scenario: int
    key: str  # Equal across scenarios that have the same options.
    name: str
    is_side: bool
    votes: dict[str, int]  # The count for each original option in the group.


def group_options(
    chosen: Sequence[Counter[str]], stated: Sequence[Sequence[str]], questions: Sequence[str]
) -> list[Taken]:
    """Each argument has one item per scenario. The result is in the same order of scenarios."""
    in_all = Counter[str]()
    for tally in chosen:
        for text, count in tally.items():
            in_all[fold(text)] += count
    taken = []
    for at, (tally, offered, question) in enumerate(zip(chosen, stated, questions, strict=True)):
        written_in = {t for t in tally if not offered and in_all[fold(t)] == 1 and _is_phrase(t)}
        written_in |= {text for text in tally if text.startswith(DELETED)}
        sides = sides_of({*offered, *tally} - written_in, question, are_all=bool(offered))
        groups = defaultdict[tuple[bool, str], dict[str, int]](dict)
        for text in sorted(tally):
            side = sides.get(text)
            groups[bool(side), side or text][text] = tally[text]
        for (is_side, key), votes in groups.items():
            name = OTHER if key in written_in and not is_side else _name(list(votes))
            taken.append(Taken(at, fold(key), name, is_side, votes))
    return taken


def _is_phrase(text: str) -> bool:
    return (len(text.split()) > 2 or len(text) > 30) and reply_of(text) is None


def _name(texts: list[str]) -> str:
    """Names a group of options: `Agree` for Agree and Strongly agree, but `4 or 5` for 4 and 5."""
    plain = (
        text for text in texts if reply_of(text) is not None and fold(text) == plain_form(text)
    )
    return next(plain, None) or " or ".join(sorted(texts, key=lambda text: (len(text), text)))
