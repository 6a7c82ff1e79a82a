"""The view of who chooses alike."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from sync_hermes.api.team_views import MOST_LISTED, Alignment, Pair
from sync_hermes.core.text import count_of, listed
from sync_hermes.teams.views.agreement import Agreement, Pairs, pairs_with
from sync_hermes.teams.views.record import Array
from sync_hermes.teams.views.scope import Scope
from sync_hermes.teams.views.statistics import SIGNIFICANCE, chance_of_at_least
from sync_hermes.teams.views.wording import ALL_PAIRS_HIDDEN, named

_BLOCK = 400  # How many people are compared with all the others at a time.
_CANDIDATES = 5 * MOST_LISTED  # Spare pairs, since a breakdown hides some.
# The most pairs that could be chance in one list, for self-recorded votes in a large team. They say
# little, and hundreds of exact counts over a few scenarios could be solved for the votes.
_MOST_BY_LUCK = 3
_NEVER_DIVERGENT = 0.9  # A pair that agrees this often is never listed as divergent.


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
        **scope.heading(_summary(scope, aligned, divergent, compared)),
        pairs=compared,
        most_aligned=aligned,
        most_divergent=divergent,
    )


def closest_to(scope: Scope, person: int, handle: str, *, furthest: bool = False) -> Iterator[Pair]:
    """Yields the person's pairs, closest first unless `furthest`. Each starts with their handle."""
    pairs = pairs_with(scope.record, scope.part.selection, person)
    _, low, high = pairs.alignment()
    order = np.argsort(high if furthest else -low, kind="stable")[:_CANDIDATES]
    return shown(scope, pairs.at(order), len(order), handle)


def shown(scope: Scope, pairs: Pairs, compared: int, first: str | None = None) -> Iterator[Pair]:
    """Yields the pairs that may be shown. Significance is corrected for `compared` pairs."""
    record = scope.record
    level = SIGNIFICANCE / 2 / max(compared, 1)
    by_luck = 0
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
        if luck >= level and record.is_seldom_listed[[one, other]].all():
            by_luck += 1
            if by_luck > _MOST_BY_LUCK:
                continue
        if not (record.is_named[other] and (first or record.is_named[one])):
            continue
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
    """Ranks aligned pairs by their lower bound, and divergent by their upper. No pair is both."""
    alignment, low, high = pairs.alignment()
    diverges = (alignment < 0) & (pairs.agreed < _NEVER_DIVERGENT * pairs.shared)

    def best(among: Array, rank: Array) -> Array:
        places = np.flatnonzero(among)
        return places[np.argsort(rank[places].round(6), kind="stable")[:_CANDIDATES]]

    return best(~diverges, -low), best(diverges, high)


def _summary(
    scope: Scope, aligned: Sequence[Pair], divergent: Sequence[Pair], compared: int
) -> str:
    if not compared:
        return scope.why_no_pairs
    ends = [(how, pairs[0]) for how, pairs in (("most", aligned), ("least", divergent)) if pairs]
    if not ends:
        return ALL_PAIRS_HIDDEN
    if all(abs(pair.agreed - pair.expected) < 1 for _, pair in ends):
        return f"No pair agrees more or less than usual ({count_of(compared, 'pair')} compared)."
    sentences = [
        f"{listed(map(named, pair.people))} agree {how}: {pair.agreed} of {pair.shared} times, "
        f"where {pair.expected:.0f} is usual."
        for how, pair in ends
    ]
    unsure = [how for how, pair in ends if not pair.beyond_chance]
    if not unsure:
        verdict = "That is unlikely to be chance."
    elif len(unsure) == len(ends):
        verdict = "That could be chance."
    else:
        verdict = f"The {'first' if unsure == ['most'] else 'second'} result could be chance."
    return " ".join([*sentences, verdict])
