"""The trust view: to whom a person could delegate a decision."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from sync_hermes.api.trust import Recommendation, TrustRecommendation
from sync_hermes.core.named import Named
from sync_hermes.core.quoting import quoted
from sync_hermes.teams.views.alignment import closest_to
from sync_hermes.teams.views.scope import Scope
from sync_hermes.teams.views.statistics import FEWEST_TO_HIDE_ONE, share_of
from sync_hermes.teams.views.wording import named

_INFERRED = "Inferred, not stated by you: "

_LONGEST_CHAIN = 5


class _Chains(NamedTuple):
    chains: list[list[int]]  # The shortest chain to each person reached, nearest first.
    cycles: list[list[int]]  # Each ends with the person who appears in it twice.


def trust_of(
    scope: Scope,
    asker: Named,
    category: str | None,
    stated: Mapping[int, Sequence[int]],
    limit: int,
) -> TrustRecommendation:
    """`stated` maps each member's id to their delegates for this category, or for any."""
    record = scope.record
    names = {id_: name for id_, name in zip(record.ids.tolist(), record.names, strict=True) if name}
    names[asker.id] = asker.handle
    # A person who lists themselves keeps the decision, so later names in their list are ignored.
    wanted = {one: list(takewhile(one.__ne__, theirs)) for one, theirs in stated.items()}
    delegates = {one: [to for to in theirs if to in names] for one, theirs in wanted.items()}
    chains, cycles = _follow_chains(asker.id, delegates)
    keeps = asker.id in stated and not wanted[asker.id]
    is_unavailable = bool(wanted.get(asker.id)) and not chains

    found: dict[str, Recommendation] = {}
    if not keeps:
        for one in (
            *(_stated([names[id_] for id_ in chain]) for chain in chains[:limit]),
            *islice(_by_alignment(scope, asker, category), limit),
            *_by_teammates(asker, delegates, names),
        ):
            found.setdefault(one.person, one)
    recommendations = list(found.values())[:limit]
    circles = [[names[id_] for id_ in cycle] for cycle in cycles[:limit]]
    return TrustRecommendation(
        **scope.counts(_summary(category, keeps, is_unavailable, recommendations, circles)),
        category=category,
        keeps=keeps,
        recommendations=recommendations,
        cycles=circles,
    )


def _stated(chain: list[str]) -> Recommendation:
    basis: Literal["stated", "chain"] = "stated" if len(chain) == 2 else "chain"
    onward = "".join(f", who would pass it to {named(name)}" for name in chain[2:])
    why = f"You said that you would delegate this to {named(chain[1])}{onward}."
    return Recommendation(person=chain[-1], basis=basis, why=why, chain=chain)


def _by_alignment(scope: Scope, asker: Named, category: str | None) -> Iterator[Recommendation]:
    """Yields people who choose like the asker: in the category if large enough, then overall."""
    if (place := scope.record.place_of(asker.id)) is None:
        return
    part = scope.breakdowns.category(category) if category else None
    for within in [scope.narrowed(part), scope] if part else [scope]:
        pairs = closest_to(within, place, asker.handle)
        for pair in takewhile(lambda pair: pair.low > 0, pairs):
            if pair.beyond_chance:
                where = "scenarios of this kind" if within.part.key else "scenarios of all kinds"
                why = f"they chose as you did in {pair.agreed} of {pair.shared} {where}"
                yield _inferred(pair.people[1], pair.agreed, pair.shared, why)


def _by_teammates(
    asker: Named, delegates: Mapping[int, Sequence[int]], names: Mapping[int, str]
) -> Iterator[Recommendation]:
    others = {one: theirs for one, theirs in delegates.items() if one != asker.id and theirs}
    trusted = Counter(to for one, theirs in others.items() for to in theirs)
    for delegate, count in trusted.most_common():
        if count >= FEWEST_TO_HIDE_ONE and delegate != asker.id:
            why = (
                f"{count} of {len(others)} teammates with a preference would delegate this to them"
            )
            yield _inferred(names[delegate], count, len(others), why)


def _inferred(person: str, count: int, out_of: int, why: str) -> Recommendation:
    _, low, high = share_of(count, out_of)
    return Recommendation(
        person=person,
        basis="inferred",
        why=f"{_INFERRED}{why}.",
        count=count,
        out_of=out_of,
        low=low,
        high=high,
    )


def _summary(
    category: str | None,
    keeps: bool,
    is_unavailable: bool,
    found: list[Recommendation],
    cycles: list[list[str]],
) -> str:
    kind = f"{quoted(category, 8)} decisions" if category else "decisions in general"
    if keeps:
        return f"You said that you make {kind} yourself."
    lacking = "your delegate cannot be named" if is_unavailable else "you have chosen no delegate"
    if not found:
        return f"For {kind}, {lacking}. There is too little evidence to suggest one."
    first = found[0]
    if first.basis == "inferred":
        basis = first.why.removeprefix(_INFERRED)
        said = f"{lacking}. {named(first.person)} is only a suggestion: {basis}"
    else:
        said = f"you said that you would delegate to {named(first.person)}."
    if cycles:
        said += f" One chain of delegates runs in a circle: {' to '.join(map(named, cycles[0]))}."
    return f"For {kind}, {said} Nothing has been delegated."


def _follow_chains(start: int, delegates: Mapping[int, Sequence[int]]) -> _Chains:
    chains = {start: [start]}
    waiting = deque([start])
    while waiting:
        chain = chains[waiting.popleft()]
        for delegate in delegates.get(chain[-1], ()):
            if delegate not in chains and len(chain) <= _LONGEST_CHAIN:
                chains[delegate] = [*chain, delegate]
                waiting.append(delegate)
    among_reached = {one: [to for to in delegates.get(one, ()) if to in chains] for one in chains}
    return _Chains(list(chains.values())[1:], _cycles(start, among_reached))


def _cycles(start: int, delegates: Mapping[int, Sequence[int]]) -> list[list[int]]:
    """Searches depth first, since a cycle need not lie along anyone's shortest chain."""
    cycles, seen = [], {start}
    path, untried = [start], [iter(delegates[start])]
    while path:
        delegate = next(untried[-1], None)
        if delegate is None:
            del path[-1], untried[-1]
        elif delegate in path:
            cycles.append([*path, delegate])
        elif delegate not in seen:
            seen.add(delegate)
            path.append(delegate)
            untried.append(iter(delegates[delegate]))
    return cycles
