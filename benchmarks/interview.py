"""How soon the interview finds a simulated respondent's top signal, and how often it invents one.

    python -m benchmarks.interview [--people N]

It uses the shipped dilemmas, and picks and judges as the service does. Respondents give no whys.
They read each option as its signal, which real people may not: this measures the method alone.
"""

import argparse
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sync_hermes.api.interview import DILEMMAS_PER_SITTING
from sync_hermes.people.interview.dilemmas import Dilemma, dilemmas
from sync_hermes.people.interview.selection import most_informative
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.hypotheticals import (
    Hypothetical,
    leanings,
    observations,
    weight_beside,
)
from sync_hermes.people.signals.statistics import estimate_lean
from sync_hermes.people.signals.text import reference_shares

SEED = 20_000  # The method was tried out on seeds under 2,000, and on other dilemmas.
LONGEST = 45
END_OF_SITTING = DILEMMAS_PER_SITTING - 1  # The index of the last answer in one sitting.

Respondent = Callable[[Dilemma, int], str]  # Returns the signal of the option taken.
Kind = Callable[[np.random.Generator, str], Respondent]


def faithful(share: float) -> Kind:
    """Takes the top signal in `share` of the dilemmas that offer it, and otherwise another."""

    def one(chance: np.random.Generator, top: str) -> Respondent:
        def answer(dilemma: Dilemma, _: int) -> str:
            if top in dilemma.options and chance.random() < share:
                return top
            return str(chance.choice([signal for signal in dilemma.options if signal != top]))

        return answer

    return one


def graded(chance: np.random.Generator, top: str) -> Respondent:
    """Weighs all twelve, the top signal only a little over the next, and is swayed by wording."""
    weights = np.sort(chance.normal(0, 1, len(NAMES)))[::-1]
    weights[0] += 0.5
    ranked = [top, *chance.permutation([name for name in NAMES if name != top])]
    weight_of = dict(zip(ranked, weights, strict=True))

    def answer(dilemma: Dilemma, _: int) -> str:
        appeal = np.random.default_rng(list(dilemma.id.encode())).normal(0, 0.5, 3)  # For everyone.
        liking = [weight_of[signal] for signal in dilemma.options] + appeal + chance.gumbel(size=3)
        return list(dilemma.options)[int(liking.argmax())]

    return answer


def at_random(chance: np.random.Generator, _: str) -> Respondent:
    return lambda dilemma, _: str(chance.choice(list(dilemma.options)))


def always_the_first(*_: object) -> Respondent:
    def answer(dilemma: Dilemma, person: int) -> str:
        first = dilemma.options_for(person)[0]
        return next(signal for signal, text in dilemma.options.items() if text == first)

    return answer


class Step(NamedTuple):
    answers: list[Hypothetical]
    leanings: list[str]

    @property
    def strongest(self) -> str:
        """As the profile ranks them."""
        seen = observations(self.answers, reference_shares())
        lean = estimate_lean(*seen, np.full(len(seen.shown), weight_beside(0)))
        return NAMES[int(lean.score.argmax())]


def interview(kind: Kind, person: int, adaptive: bool, length: int) -> Iterator[Step]:
    chance = np.random.default_rng(SEED + person)
    respond, left = kind(chance, top_of(person)), list(dilemmas().values())
    step = Step([], [])
    for _ in range(length):
        if adaptive:
            one = most_informative(left, step.answers, step.leanings, person)
        else:
            one = left[chance.integers(len(left))]
        left.remove(one)
        answer = Hypothetical(one.id, "", "", list(one.options), respond(one, person), {})
        step = Step(answers := [*step.answers, answer], leanings(answers))
        yield step


def top_of(person: int) -> str:
    return NAMES[person % len(NAMES)]


def report_finding(name: str, kind: Kind, people: int) -> None:
    for order, adaptive in (("picked", True), ("random", False)):
        runs = [list(interview(kind, person, adaptive, LONGEST)) for person in range(people)]
        first = np.array([[s.strongest == top_of(p) for s in run] for p, run in enumerate(runs)])
        named = np.array([[top_of(p) in s.leanings for s in run] for p, run in enumerate(runs)])
        print(
            f"| {name} | {order} | "
            f"{_needed(first, 0.8)} | {first[:, END_OF_SITTING].mean():.0%} | "
            f"{_needed(named, 0.5)} | {named[:, END_OF_SITTING].mean():.0%} |",
            flush=True,
        )


def _needed(found: np.ndarray, share: float) -> str:
    reached = np.flatnonzero(found.mean(axis=0) >= share)
    return str(reached[0] + 1) if len(reached) else f"over {LONGEST}"


def report_invention(name: str, kind: Kind, people: int) -> None:
    runs = (interview(kind, person, True, len(dilemmas())) for person in range(people))
    leans = np.array([[bool(step.leanings) for step in run] for run in runs])
    shares = (leans[:, END_OF_SITTING], leans[:, -1], leans.any(axis=1))
    print(f"| {name} | {' | '.join(f'{share.mean():.1%}' for share in shares)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=300, help="Of each kind.")
    people = parser.parse_args().people
    print("| Respondent | Order | First for 80%, after | First at 15 | ", end="")
    print("A leaning for half, after | A leaning at 15 |")
    report_finding("Takes it 95% of the time", faithful(0.95), people)
    report_finding("Takes it 80% of the time", faithful(0.8), people)
    report_finding("Graded", graded, people)
    print("\n| Respondent | A leaning at 15 | At 72 | At any point |")
    report_invention("At random", at_random, 2 * people)
    report_invention("Always the first option", always_the_first, 2 * people)


if __name__ == "__main__":
    main()
