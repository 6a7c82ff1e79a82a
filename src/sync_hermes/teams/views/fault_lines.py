"""The view of where a team splits, and where it does not."""

from collections import Counter
from itertools import islice
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from sync_hermes.api import team_views as api
from sync_hermes.core.quoting import quoted
from sync_hermes.core.text import count_of, listed, shorten
from sync_hermes.people.signals.statistics import wilson_bounds
from sync_hermes.teams.views.camps import Camps, find_camps
from sync_hermes.teams.views.record import Array
from sync_hermes.teams.views.scope import Scope
from sync_hermes.teams.views.side_signals import cited_by_each, signals_apart
from sync_hermes.teams.views.statistics import FEWEST_TO_HIDE_ONE, share_of

_SECOND_SIDE = 0.2  # The least share that the second side needs for a split.
_COMMON = 0.8
_MOST_POSITIONS = 5
_MOST_SIDES = 4  # The most sides whose signals are compared.


class _Tally(NamedTuple):
    scenario: int
    options: Array  # Every option chosen: sides before passes, each by size.
    sides: Array  # The options that are not passes.
    votes: Array  # The count for each side.


def fault_lines_of(scope: Scope) -> tuple[api.FaultLines, Camps]:
    tallies = _tallies_with_enough_votes(scope)
    camps = find_camps(scope.record, scope.part.selection)
    cited = cited_by_each(scope.record, scope.part.selection)
    by_camp = _votes_by_camp(scope, camps)

    split = [one for one in tallies if _is_split(one)]
    split.sort(key=lambda one: -share_of(one.votes[1:].sum(), one.votes.sum())[1])
    common = [one for one in tallies if not _is_split(one) and _is_common(scope, one, by_camp)]
    common.sort(key=lambda one: -share_of(one.votes[0], one.votes.sum())[1])
    lines = [_fault_line(scope, one, cited) for one in split[: api.MOST_LISTED]]
    described = _described(scope, camps, tallies, by_camp, cited)
    view = api.FaultLines(
        **scope.heading(_summary(lines, len(split), len(tallies), described)),
        total=len(split),
        fault_lines=lines,
        common_ground=[_common_ground(scope, one) for one in common[: api.MOST_LISTED]],
        camps=described,
        stability=camps.stability,
    )
    return view, camps


def _tallies_with_enough_votes(scope: Scope) -> list[_Tally]:
    """Tallies scenarios where enough people took a side: a third of the team, from 3 to 10."""
    record = scope.record
    fewest = max(FEWEST_TO_HIDE_ONE, min(10, np.count_nonzero(scope.choices) / 3))
    starts = np.searchsorted(record.scenario_of, np.arange(len(record.scenarios) + 1))
    tallies = []
    for scenario in np.flatnonzero(scope.part.selection).tolist():
        options = np.arange(starts[scenario], starts[scenario + 1])
        options = options[np.lexsort((-record.tallies[options], ~record.is_side[options]))]
        sides = options[record.is_side[options]]
        if record.tallies[sides].sum() >= fewest:
            tallies.append(_Tally(scenario, options, sides, record.tallies[sides]))
    return tallies


def _votes_by_camp(scope: Scope, camps: Camps) -> Array:
    """Returns vote counts, with a row per camp and a column per option."""
    people, options = scope.record.votes.T
    votes = np.zeros((camps.number + 1, len(scope.record.options)), int)
    np.add.at(votes, (camps.of_person[people], options), 1)
    return votes[:-1]


def _is_split(tally: _Tally) -> bool:
    return bool(tally.votes[1:2].sum() >= _SECOND_SIDE * tally.votes.sum())


def _is_common(scope: Scope, tally: _Tally, by_camp: Array) -> bool:
    """Whether an option has broad support: a majority in every camp, and at most half passing."""
    in_camps = by_camp[:, tally.sides]
    return bool(
        tally.votes[0] >= _COMMON * tally.votes.sum()
        and 2 * tally.votes.sum() >= scope.record.tallies[tally.options].sum()
        and (2 * in_camps[:, 0] > in_camps.sum(axis=1)).all()
    )


def _named(scope: Scope, tally: _Tally) -> dict[str, str]:
    scenario = scope.record.scenarios[tally.scenario]
    return {"scenario": scenario.ref, "question": scenario.question}


def _counts(scope: Scope, tally: _Tally) -> dict[str, int]:
    record = scope.record
    counts: Counter[str] = Counter()
    for at in tally.options:
        counts.update(record.grades.get(str(at)) or {record.options[at]: int(record.tallies[at])})
    return dict(islice(counts.items(), api.MOST_LISTED))


def _fault_line(scope: Scope, tally: _Tally, cited: Array) -> api.FaultLine:
    record, sides = scope.record, tally.sides[:_MOST_SIDES]
    signals = []
    if len(record.reasons):
        side_of = np.full(len(record.ids), -1)
        for side, option in enumerate(sides):
            side_of[record.votes[record.votes[:, 1] == option, 0]] = side
        texts = [record.options[option] for option in sides]
        here = cited_by_each(record, np.arange(len(record.scenarios)) == tally.scenario)
        signals = signals_apart(here, side_of, texts, here=True)
        signals = signals or signals_apart(cited, side_of, texts, here=False)
    dissent, low, high = share_of(tally.votes[1:].sum(), tally.votes.sum())
    counts = _counts(scope, tally)
    passes = {record.options[option] for option in tally.options[len(tally.sides) :]}
    return api.FaultLine(
        **_named(scope, tally),
        counts=counts,
        sides={record.options[at]: record.tallies[at] for at in tally.sides[: api.MOST_LISTED]},
        passes=[option for option in counts if option in passes],
        dissent=dissent,
        low=low,
        high=high,
        signals=signals,
    )


def _common_ground(scope: Scope, tally: _Tally) -> api.CommonGround:
    support, low, high = share_of(tally.votes[0], tally.votes.sum())
    return api.CommonGround(
        **_named(scope, tally),
        counts=_counts(scope, tally),
        option=scope.record.options[tally.sides[0]],
        support=support,
        low=low,
        high=high,
    )


def _described(
    scope: Scope, camps: Camps, tallies: list[_Tally], by_camp: Array, cited: Array
) -> list[api.Camp]:
    names = list(ascii_uppercase[: camps.number])
    signals = signals_apart(cited, camps.of_person, names, here=False)
    return [
        api.Camp(
            name=name,
            people=np.count_nonzero(camps.of_person == camp),
            positions=_positions(
                scope, tallies, by_camp[camp], by_camp.sum(axis=0) - by_camp[camp]
            ),
            signals=[one for one in signals if one.side == name],
        )
        for camp, name in enumerate(names)
    ]


def _positions(
    scope: Scope, tallies: list[_Tally], own: Array, others: Array
) -> list[api.Position]:
    """Returns the positions that most set a camp apart, by the gap between the two intervals.

    The camp and the others must each have enough voters to hide any one vote.
    """
    found = []
    for tally in tallies:
        option = tally.sides[own[tally.sides].argmax()]
        votes = np.array([own[option], others[option]])
        out_of = np.array([own[tally.sides].sum(), others[tally.sides].sum()])
        if out_of.min() >= FEWEST_TO_HIDE_ONE and votes[0] * out_of[1] > votes[1] * out_of[0]:
            low, high = wilson_bounds(votes, out_of)
            position = api.Position(
                **_named(scope, tally),
                option=scope.record.options[option],
                votes=votes[0],
                out_of=out_of[0],
                others=votes[1],
                others_out_of=out_of[1],
            )
            found.append((high[1] - low[0], position))
    return [position for _, position in sorted(found, key=lambda one: one[0])[:_MOST_POSITIONS]]


def _summary(lines: list[api.FaultLine], split: int, counted: int, camps: list[api.Camp]) -> str:
    if not counted:
        return "No scenario has enough votes yet to show a split."
    sizes = listed(f"{camp.people:,}" for camp in camps) if camps else ""
    grouped = f"It has stable camps of {sizes} people." if camps else "It has no stable camps."
    if not lines:
        return f"The team splits on none of {count_of(counted, 'scenario')}. {grouped}"
    passes = {option: lines[0].counts[option] for option in lines[0].passes}
    counts = list((lines[0].sides | passes).items())[:3]
    votes = ", ".join(f"{count:,} {quoted(shorten(option), 8)}" for option, count in counts)
    return (
        f"The team splits on {split:,} of {count_of(counted, 'scenario')}, most on "
        f"{quoted(lines[0].question, 25)} ({votes}). {grouped}"
    )
