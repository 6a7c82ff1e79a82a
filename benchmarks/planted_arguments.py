"""Whether someone who argues from one value, in real people's words, is found to hold it.

    python -m benchmarks.planted_arguments [--seeds N] [--part training]

One person is given 30 arguments of ValueEval's validation part that people labelled with a signal.
It may have other labels too. Twenty teammates are given arguments at random.
Profiles are built as the service builds them.
"""

import argparse
import random
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks.made_up_people import MIXED_PEOPLE, PLANTED, Row
from benchmarks.profile_honesty import Quotes, Team, established, read
from training.examples import Example
from training.value_eval import CATEGORIES, DEFAULT_DATA, read_premises

ARGUMENTS = 30


class Outcome(NamedTuple):
    found: float  # The share of planted people whose signal is established.
    mixed_given_one: float


def planted_team(signal: str, premises: Sequence[Example], chance: random.Random) -> list[Row]:
    """A scenario a week, on which everyone gives an argument."""
    of_kind = [each for each in premises if signal in each.labels]
    pools = {PLANTED: of_kind} | {f"mixed{n}": premises for n in range(MIXED_PEOPLE)}
    return [
        {
            "person": person,
            "scenario": f"s{week}",
            "choice": "Yes",
            "rationale": premise.text,
            "decided_at": str(date(2025, 1, 6) + timedelta(weeks=week)),
        }
        for person, pool in pools.items()
        for week, premise in enumerate(chance.sample(pool, ARGUMENTS))
    ]


def outcome(signal: str, premises: Sequence[Example], quotes: Quotes, seeds: int) -> Outcome:
    found, given = [], []
    for seed in range(seeds):
        team = Team(planted_team(signal, premises, random.Random(f"{signal} {seed}")), quotes)
        found.append(signal in established(team.profile(PLANTED)))
        given += [bool(established(team.profile(f"mixed{n}"))) for n in range(MIXED_PEOPLE)]
    return Outcome(mean(found), mean(given))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, help="holds the folder values/")
    parser.add_argument("--seeds", type=int, default=40, help="For each of the nine signals.")
    parser.add_argument("--part", choices=("validation", "training"), default="validation")
    options = parser.parse_args()
    premises = read_premises(options.data, options.part)
    quotes = read(each.text for each in premises)
    outcomes = {signal: outcome(signal, premises, quotes, options.seeds) for signal in CATEGORIES}
    outcomes["All"] = Outcome(*map(mean, zip(*outcomes.values(), strict=True)))
    print("| Planted | Found | Mixed people given a signal |")
    for signal, (found, given) in outcomes.items():
        print(f"| {signal} | {found:.0%} | {given:.1%} |")
    right = [
        signal in each.labels
        for each in premises
        for signal in quotes[each.text].keys() & CATEGORIES.keys()
    ]
    print(f"{mean(right):.0%} of the {len(right)} reasons read agree with the labels.")


if __name__ == "__main__":
    main()
