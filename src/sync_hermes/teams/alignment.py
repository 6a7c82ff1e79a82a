"""The view of who chooses alike."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from sync_hermes.api.team_views import MOST_LISTED, Alignment, Pair
from sync_hermes.core.text import count_of, listed
from sync_hermes.teams.agreement import FEWEST_SHARED, Agreement, Pairs, pairs_with
from sync_hermes.teams.chance import SIGNIFICANCE, chance_of_at_least
from sync_hermes.teams.record import Array
from sync_hermes.teams.scope import Scope
from sync_hermes.teams.wording import named

_BLOCK = 400  # People, compared with all the others at a time.
_CANDIDATES = 5 * MOST_LISTED  # In a breakdown, some of them are held back.
_NEVER_DIVERGENT = 0.9  # Of shared scenarios agreed on, however usual that is.


def alignment_of(scope: Scope) -> Alignment:
    agreement = Agreement(scope.record, scope.part.selection)
    best, compared = [], 0
    for start in range(0, max(1, len(agreement.people)), _BLOCK):
        pairs = agreement.pairs_of(slice(start, start + _BLOCK), each_once=True)
        best.append(pairs.at(np.concatenate(_ranked(pairs))))
        compared += len(pairs.one)
    pairs = Pairs(*(np.concatenate([one[at] for one in best]) for at in range(len(Pairs._fields))))
    aligned, divergent = (
        list(islice(shown(scope, pairs.at(order), compared), MOST_LISTED))
        for order in _ranked(pairs)
    )
    return Alignment(
        **scope.heading(_summary(aligned, divergent, compared)),
        pairs=compared,
        most_aligned=aligned,
        most_divergent=divergent,
    )


def closest_to(scope: Scope, person: int, handle: str, *, furthest: bool = False) -> Iterator[Pair]:
    """That person's pairs, with their handle first."""
    pairs = pairs_with(scope.record, scope.part.selection, person)
    _, low, high = pairs.alignment()
    order = np.argsort(high if furthest else -low, kind="stable")[:_CANDIDATES]
    return shown(scope, pairs.at(order), len(order), handle)


def shown(scope: Scope, pairs: Pairs, compared: int, first: str | None = None) -> Iterator[Pair]:
    record = scope.record
    level = SIGNIFICANCE / 2 / max(compared, 1)
    for one, other, shared, agreed, expected, chance, alignment, low, high in zip(
        *(array.tolist() for array in (*pairs, pairs.chance, *pairs.alignment().round(3))),
        strict=True,
    ):
        if scope.isolates(one, other):
            continue
        shared, agreed = int(shared), int(agreed)
        luck = min(
            chance_of_at_least(agreed, shared, chance),
            chance_of_at_least(shared - agreed, shared, 1 - chance),
        )
        yield Pair(
            people=[first or record.name_of(one), record.name_of(other)],
            shared=shared,
            agreed=agreed,
            expected=round(expected, 1),
            alignment=alignment + 0.0,
            low=low,
            high=high,
            beyond_chance=luck < level,
        )


def _ranked(pairs: Pairs) -> tuple[Array, Array]:
    """The aligned by their low bound, and the divergent by their high. No pair is both."""
    alignment, low, high = pairs.alignment()
    diverges = (alignment < 0) & (pairs.agreed < _NEVER_DIVERGENT * pairs.shared)

    def best(among: Array, rank: Array) -> Array:
        places = np.flatnonzero(among)
        return places[np.argsort(rank[places].round(6), kind="stable")[:_CANDIDATES]]

    return best(~diverges, -low), best(diverges, high)


def _summary(aligned: Sequence[Pair], divergent: Sequence[Pair], compared: int) -> str:
    if compared and not (aligned or divergent):
        return "every pair is held back, since its count beside the others could isolate a vote."
    if not compared:
        return (
            f"no two people can be compared yet: that takes {FEWEST_SHARED} shared scenarios, "
            "and both must let themselves be named."
        )
    ends = [(how, pairs[0]) for how, pairs in (("most", aligned), ("least", divergent)) if pairs]
    if all(abs(pair.agreed - pair.expected) < 1 for _, pair in ends):
        return f"of {count_of(compared, 'pair')}, none agrees more or less than is usual."
    told = [
        f"{listed(map(named, pair.people))} agree {how} ({pair.agreed} of {pair.shared}, where "
        f"{pair.expected:.0f} would be usual)"
        for how, pair in ends
    ]
    sure = [how for how, pair in ends if pair.beyond_chance]
    if len(sure) == len(ends):
        worth = "beyond chance"
    elif sure:
        worth = f"only the {'first' if sure == ['most'] else 'second'} beyond chance"
    else:
        worth = "which could be chance"
    return f"of {count_of(compared, 'pair')}, {', and '.join(told)}, {worth}."
