"""The view of to whom someone could delegate a decision."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, takewhile
from typing import Literal

from sync_hermes.api.trust import Recommendation, TrustRecommendation
from sync_hermes.core.named import Named
from sync_hermes.core.quoting import quoted
from sync_hermes.teams.alignment import closest_to
from sync_hermes.teams.chains import follow
from sync_hermes.teams.chance import FEWEST_TO_HIDE_ONE, share_of
from sync_hermes.teams.scope import Scope
from sync_hermes.teams.wording import named

_INFERRED = "Inferred, and not your own word: "


def trust_of(
    scope: Scope,
    asker: Named,
    category: str | None,
    stated: Mapping[int, Sequence[int]],
    limit: int,
) -> TrustRecommendation:
    """`stated` has, by id, each member's delegates for this category, or else for any."""
    record = scope.record
    names = {id_: name for id_, name in zip(record.ids.tolist(), record.names, strict=True) if name}
    names[asker.id] = asker.handle
    # Whoever names themselves would decide from there on, so later names do not count.
    wanted = {one: list(takewhile(one.__ne__, theirs)) for one, theirs in stated.items()}
    delegates = {one: [to for to in theirs if to in names] for one, theirs in wanted.items()}
    chains, cycles = follow(asker.id, delegates)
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
    """In that category where it can be broken down, and then overall."""
    if (place := scope.record.place_of(asker.id)) is None:
        return
    part = scope.breakdowns.category(category) if category else None
    for within in [scope.narrowed(part), scope] if part else [scope]:
        pairs = closest_to(within, place, asker.handle)
        for pair in takewhile(lambda pair: pair.low > 0, pairs):
            if pair.beyond_chance:
                where = "such scenarios" if within.part.key else "scenarios of all kinds"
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
        return f"you said that you keep {kind} for yourself."
    lacking = "your stated delegate cannot be named" if is_unavailable else "you have stated nobody"
    if not found:
        return f"for {kind}, {lacking}, and nobody can be inferred."
    first = found[0]
    if first.basis == "inferred":
        basis = first.why.removeprefix(_INFERRED).removesuffix(".")
        said = f"{lacking}, and {named(first.person)} is only inferred: {basis}"
    else:
        said = f"your stated preference is {named(first.person)}"
    circle = (
        f", though one chain runs in a circle ({' to '.join(map(named, cycles[0]))})"
        if cycles
        else ""
    )
    return f"for {kind}, {said}{circle}; nothing has been delegated."
