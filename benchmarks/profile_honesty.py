"""Whether a profile claims what is not there, finds what is, and knows how sure it can be.

    python -m benchmarks.profile_honesty [--shuffles N] [--seeds N]

Each text is read once, by the shipped reader, and profiles are built as the service builds them.
Picks are left out: no option of gnars or of the made-up teams stands for a signal.
"""

import argparse
import csv
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from benchmarks.made_up_people import (
    PLANTED,
    Row,
    made_up_reasons,
    mixed,
    rows_for,
    team_around,
    with_names_shuffled,
)
from sync_hermes.api.profiles import StoredProfile
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.people.profiles.building import build_profile
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.expectation import Teammates, shown_in
from sync_hermes.people.signals.measurement import leaders
from sync_hermes.people.signals.models import (
    Pick,
    Quote,
    Reason,
    ScenarioInfo,
    TeamHistory,
    distinct,
)
from sync_hermes.people.signals.text import TextReader, reference_shares

Quotes = dict[str, dict[str, Quote]]  # By rationale, then by signal.

ENOUGH = 5
BANDS = ((0, 0.2), (0.2, 0.4), (0.4, 0.7), (0.7, 1))


class Team:
    def __init__(self, rows: Sequence[Row], quotes: Quotes) -> None:
        self.rationales = Counter(row["person"] for row in rows if row["rationale"].strip())
        self.reasons: dict[str, list[Reason]] = defaultdict(list)
        self._picks: dict[str, list[Pick]] = defaultdict(list)
        people: dict[str, int] = {}
        scenario_infos: dict[str, ScenarioInfo] = {}
        for id_, row in enumerate(rows):
            person, ref, choice = row["person"], row["scenario"], row["choice"]
            scenario_info = scenario_infos.setdefault(
                ref, ScenarioInfo(len(scenario_infos), 0, ref, ref, None, {})
            )
            when = (id_, datetime.fromisoformat(row["decided_at"]), True)
            self._picks[person].append(Pick(scenario_info, choice, *when))
            if said := quotes.get(row["rationale"]):
                person_id = people.setdefault(person, len(people))
                self.reasons[person].append(Reason(person_id, scenario_info, choice, said, *when))
        self.everyones = [reason for each in self.reasons.values() for reason in each]
        self._teams = {0: Teammates(TeamHistory({}, self.everyones, {}), reference_shares())}

    def profile(self, person: str, until: datetime | None = None) -> StoredProfile:
        """`until` cuts the person's own history, which is all that confidence rests on."""
        reasons, picks = (
            [one for one in made[person] if until is None or one.decided_at <= until]
            for made in (self.reasons, self._picks)
        )
        return build_profile(person, reasons, picks, self._teams)


class Trial(NamedTuple):
    """The confidence from the first half of a history, and how it held in the second half."""

    confidence: float
    foretold: float
    foretold_by_team: float


def read(texts: Iterable[str]) -> Quotes:
    listed = list(dict.fromkeys(texts))
    return {
        text: {one.signal: Quote(one.quote, one.strength) for one in found}
        for text, found in zip(listed, TextReader(Embedder()).reasons(listed), strict=True)
    }


def established(profile: StoredProfile) -> list[str]:
    return [signal.name for signal in profile.signals if signal.established]


def show_claims(title: str, teams: Sequence[Team]) -> None:
    built = [
        team.profile(person)
        for team in teams
        for person, count in team.rationales.items()
        if count >= ENOUGH
    ]
    reasoned = [profile for profile in built if profile.reasons_count >= ENOUGH]
    for who, group in (("rationales", built), ("read reasons", reasoned)):
        traits = mean(bool(established(profile)) for profile in group)
        changes = mean(bool(profile.changes) for profile in group)
        people = len(group) / len(teams)
        print(f"| {title} | {ENOUGH}+ {who} | {people:.0f} | {traits:.1%} | {changes:.1%} |")


def show_planted(quotes: Quotes, seeds: int) -> None:
    print("\n| Planted, of 30 reasons | Found | Hardest signal | Given another signal |")
    for strength in (1, 0.5, 0.3):
        found, misread = defaultdict(list), []
        for signal, chance in _cases("planted", seeds):
            rows = team_around(mixed(30, chance, signal, strength), chance)
            traits = established(Team(rows, quotes).profile(PLANTED))
            found[signal].append(signal in traits)
            misread.append(bool(set(traits) - {signal}))
        rates = {signal: mean(each) for signal, each in found.items()}
        worst = min(rates, key=rates.__getitem__)
        print(
            f"| {strength:.0%} of one kind | {mean(rates.values()):.1%} | "
            f"{worst} {rates[worst]:.0%} | {mean(misread):.1%} |"
        )


def show_changes(quotes: Quotes, seeds: int) -> None:
    outcomes = defaultdict(list)
    for old, chance in _cases("changes", seeds):
        turned = [old] * 15 + [chance.choice([name for name in NAMES if name != old])] * 15
        alone = Team(team_around(turned, chance), quotes).profile(PLANTED)
        outcomes["One person turns: change shown"].append(bool(alone.changes))
        outcomes["One person turns: old signal established"].append(old in established(alone))
        topical = {
            f"p{n}": [mixed(1, chance, signal, 0.7)[0] for signal in turned] for n in range(6)
        }
        together = Team(rows_for(topical, chance), quotes)
        outcomes["The topics turn, for a team of six: change shown"] += [
            bool(together.profile(person).changes) for person in topical
        ]
    print("\n| After 15 of 30 scenarios | Share |")
    for case, each in outcomes.items():
        print(f"| {case} | {mean(each):.1%} |")


def trials(team: Team, people: Iterable[str]) -> Iterator[Trial]:
    for person in people:
        reasons = distinct(team.reasons[person])
        if len(reasons) < 6:
            continue
        until = reasons[len(reasons) // 2 - 1].decided_at
        later = shown_in(reason for reason in reasons if reason.decided_at > until)
        if not len(later):
            continue
        profile = team.profile(person, until)
        shares = {signal.name: signal.share for signal in profile.signals}
        own = np.array([shares[name] for name in NAMES])
        common = shown_in(r for r in team.everyones if r.decided_at <= until).sum(axis=0)
        rates = ((later * leaders(cited)).any(axis=1).mean() for cited in (own, common))
        yield Trial(profile.model_confidence, *map(float, rates))


def planted_trials(quotes: Quotes, seeds: int) -> Iterator[Trial]:
    for signal, chance in _cases("confidence", seeds):
        signals = mixed(chance.randint(8, 60), chance, signal, chance.random())
        yield from trials(Team(team_around(signals, chance), quotes), [PLANTED])


def show_calibration(title: str, tried: Sequence[Trial]) -> None:
    for low, high in BANDS:
        if band := [one for one in tried if low <= one.confidence < high]:
            stated, foretold, by_team = map(mean, zip(*band, strict=True))
            held = mean(one.foretold >= one.confidence for one in band)
            print(
                f"| {title} | {low} to {high} | {len(band)} | {stated:.2f} | {foretold:.2f} | "
                f"{held:.0%} | {by_team:.2f} |"
            )


def _cases(purpose: str, seeds: int) -> Iterator[tuple[str, random.Random]]:
    for signal in NAMES:
        for seed in range(seeds):
            yield signal, random.Random(f"{purpose} {signal} {seed}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--shuffles", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=25, help="For each of the twelve signals.")
    options = parser.parse_args()
    with (options.data / "choices/gnars.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    made_up = [text for texts in made_up_reasons().values() for text in texts]
    quotes = read([*made_up, *(row["rationale"] for row in rows)])

    gnars = Team(rows, quotes)
    chances = [random.Random(seed) for seed in range(options.shuffles)]
    shuffled = [Team(with_names_shuffled(rows, chance), quotes) for chance in chances]
    # Shuffling all rows also gives rationales to voters who wrote none, so few histories stay long.
    spoken = [row for row in rows if row["rationale"].strip()]
    among_speakers = [Team(with_names_shuffled(spoken, chance), quotes) for chance in chances]
    print("| Data | People with | People | Any established | Any change |")
    show_claims("gnars", [gnars])
    show_claims("Shuffled", shuffled)
    show_claims("Shuffled among those who gave a rationale", among_speakers)
    show_planted(quotes, options.seeds)
    show_changes(quotes, options.seeds)

    print("\n| Data | Confidence | People | Mean | Foretold | Floor held | By the team's two |")
    for title, teams in (("gnars", [gnars]), ("Shuffled", shuffled)):
        show_calibration(title, [one for team in teams for one in trials(team, list(team.reasons))])
    show_calibration("Planted", list(planted_trials(quotes, options.seeds)))


if __name__ == "__main__":
    main()
