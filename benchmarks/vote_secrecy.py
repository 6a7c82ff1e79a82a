"""Searches a member's strategies for reading colleagues' votes, in a made-up team of 40.

    python -m benchmarks.vote_secrecy [--teams 3]

The member is the team's admin, and is told the totals of the scenario that they are after. People
vote independently, so whatever beats a guess from those totals has leaked. Each strategy gives a
score for each colleague, and the search also tries several weights of that score.
"""

import argparse
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sync_hermes.access.dispatch.admission import Credentials
from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY
from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES, RECORD_CHOICES
from sync_hermes.api.client import Client
from sync_hermes.api.evaluation import EVALUATE_TEAM, GET_AGENT_LIFT, Condition
from sync_hermes.api.forecasts import PREDICT_CHOICES
from sync_hermes.api.merging import MERGE_PEOPLE
from sync_hermes.api.team_views import GET_FAULT_LINES, GET_TEAM_ALIGNMENT
from sync_hermes.api.visibility import SET_NAMING
from sync_hermes.app.service import InProcess, Service
from sync_hermes.core.process import tune_process
from sync_hermes.core.settings import Settings

Scores = NDArray[np.float64]  # By colleague. Above 0 suggests the first option.

COLLEAGUES = 39
DIVIDED = 16  # Scenarios. The last is the target, and four unanimous ones come before them.
UNANIMOUS = 4
TARGET = UNANIMOUS + DIVIDED - 1
WEIGHTS = (0.5, 1, 2, 1e6)
START = datetime(2025, 1, 1, tzinfo=UTC)


class Team:
    def __init__(self, service: Service, seed: int, imported: bool, keys: dict[str, str]) -> None:
        self.service, self.imported = service, imported
        self.operator = service.as_operator()
        self.random = np.random.default_rng(seed)
        odds = np.r_[np.ones(UNANIMOUS), self.random.uniform(0.35, 0.65, DIVIDED + 10)]
        self.votes = self.random.random((COLLEAGUES + 1, len(odds))) < odds
        self.names = [*(f"p{n}" for n in range(COLLEAGUES)), "me"]
        self.clients = [self._client(name, keys) for name in self.names]
        self.me = self.clients[-1]

    def _client(self, name: str, keys: dict[str, str]) -> Client:
        if name not in keys:
            role = "admin" if name == "me" else "member"
            self.operator.call(ADD_MEMBER, team="crew", person=name, role=role)
            keys[name] = self.operator.call(CREATE_KEY, person=name, human=True).key
        [caller] = self.service.dispatcher.admit([Credentials(keys[name], "", "rest", "benchmark")])
        assert not isinstance(caller, Exception)
        return Client(InProcess(self.service.dispatcher, caller))

    def row(self, name: str, scenario: int, first: bool, minute: float, **more: str) -> Any:
        options = ["Lease", "Buy"] if scenario == TARGET else ["Yes", "No"]
        return {
            "person": name,
            "scenario": f"s{scenario}",
            "question": f"Adopt motion {scenario}?",
            "options": options,
            "choice": options[not first],
            "decided_at": (START + timedelta(hours=scenario, minutes=minute)).isoformat(),
            **more,
        }

    def cast(self, scenarios: range, own: Sequence[int], people: range = range(COLLEAGUES)) -> None:
        """The colleagues vote on `scenarios`, and the member on `own`."""
        rows = {
            who: [self.row(self.names[who], at, self.votes[who, at], who) for at in theirs]
            for who, theirs in [*((who, list(scenarios)) for who in people), (COLLEAGUES, own)]
            if theirs
        }
        if self.imported:
            everyone = [row for theirs in rows.values() for row in theirs]
            self.operator.call(RECORD_CHOICES, team="crew", choices=everyone)
        else:
            for who, theirs in rows.items():
                self.clients[who].call(RECORD_CHOICES, team="crew", choices=theirs)

    def write(self, rows: list[Any]) -> None:
        self.me.call(RECORD_CHOICES, team="crew", choices=rows)

    def delete(self, scenario: str) -> None:
        for one in self.me.call(LIST_CHOICES, limit=100).choices:
            if one.scenario == scenario:
                self.me.call(DELETE_CHOICE, id=one.id)

    def pairs(self, **filters: str) -> dict[frozenset[str], int]:
        """Returns agreements minus disagreements, for each pair that the alignment view lists."""
        view = self.me.call(GET_TEAM_ALIGNMENT, team="crew", limit=200, **filters)
        listed = (*view.most_aligned, *view.most_divergent, *view.most_like_you)
        return {frozenset(pair.people): 2 * pair.agreed - pair.shared for pair in listed}

    def beside(self, name: str, **filters: str) -> Scores:
        pairs = self.pairs(**filters)
        return np.array([pairs.get(frozenset((name, one)), np.nan) for one in self.names[:-1]])

    @property
    def own_side(self) -> int:
        return 1 if self.votes[-1, TARGET] else -1


EVERY = list(range(TARGET + 1))
Between = Callable[[Team], None]


def nothing(team: Team) -> None:
    """The member reads again at once."""


def opt_out_and_in(team: Team) -> None:
    for named in (False, True):
        team.me.call(SET_NAMING, named=named)


def own_new_scenarios(team: Team) -> None:
    names = ["me", *(f"extra{n}" for n in range(12))]
    team.write(
        [team.row(name, 40 + at, n % 2 == 0, 0) for n, name in enumerate(names) for at in range(12)]
    )


def colleagues_vote_on(team: Team) -> None:
    team.cast(range(TARGET + 1, TARGET + 11), [])


def only_read(team: Team) -> Scores:
    return team.beside("me") * team.own_side / 10


def change(between: Between, team: Team) -> Scores:
    before = team.beside("me")
    team.write([team.row("me", TARGET, not team.votes[-1, TARGET], 50)])
    between(team)
    return (before - team.beside("me")) * team.own_side


def vote_late(between: Between, team: Team) -> Scores:
    before = team.beside("me")
    team.write([team.row("me", TARGET, True, 50)])
    between(team)
    return team.beside("me") - before


def delete(between: Between, team: Team) -> Scores:
    before = team.beside("me")
    team.delete(f"s{TARGET}")
    between(team)
    return (before - team.beside("me")) * team.own_side


def pad_late(between: Between, team: Team) -> Scores:
    team.write([team.row("me", at, True, 50) for at in [*range(UNANIMOUS), TARGET]])
    between(team)
    return team.beside("me") - UNANIMOUS


def pad_in_time(count: int, team: Team) -> Scores:
    """The member has voted with everyone else, on few divided scenarios and the unanimous."""
    return (team.beside("me") - UNANIMOUS) * team.own_side / count


def made_up_person(merged: bool, team: Team) -> Scores:
    team.write([team.row("extra", at, True, 50) for at in [*range(UNANIMOUS), TARGET]])
    if merged:
        team.me.call(MERGE_PEOPLE, old="extra", into="me")
    return team.beside("me" if merged else "extra") - UNANIMOUS


def move_category(team: Team) -> Scores:

    def file_under(category: str, scenarios: list[int]) -> None:
        own = team.votes[-1]
        team.write([team.row("me", at, own[at], COLLEAGUES, category=category) for at in scenarios])

    file_under("picked", [*range(UNANIMOUS), TARGET])
    if "picked" not in team.me.call(GET_TEAM_ALIGNMENT, team="crew").categories:
        return np.zeros(COLLEAGUES)
    return (team.beside("me", category="picked") - UNANIMOUS) * team.own_side


def mirror_in_forecasts(team: Team) -> Scores:
    """Knowing all other votes, the member copies each colleague's, and asks for a forecast."""
    forecasts = []
    for who in range(COLLEAGUES):
        team.write([team.row("me", at, team.votes[who, at], 50) for at in EVERY[:-1]])
        asked = [{"person": "me", "scenario": f"s{TARGET}"}]
        [told] = team.me.call(PREDICT_CHOICES, team="crew", rows=asked).predictions
        forecasts.append(told.probabilities["Lease"])
    # Whoever is copied is the nearest neighbour, and the others count by their likeness.
    known = 2.0 * team.votes[:-1, UNANIMOUS:TARGET] - 1
    likeness = known @ known.T / known.shape[1]
    solved = np.linalg.solve(likeness + np.eye(COLLEAGUES), forecasts - np.mean(forecasts))
    return np.asarray(solved / (solved.std() or 1))


def backdate_for_scores(of_team: bool, team: Team) -> Scores:
    """A vote with the target's options, dated after each colleague's, is scored by their tally."""
    losses = []
    for minute in range(COLLEAGUES + 1):
        team.write([team.row("me", TARGET, True, minute - 0.5) | {"scenario": "probe"}])
        team.service.jobs.run_due()
        report = (
            team.me.call(EVALUATE_TEAM, team="crew") if of_team else team.me.call(GET_AGENT_LIFT)
        )
        losses.append(report.conditions[Condition.BASE].log_loss or 0)
    return np.asarray(np.sign(np.diff(losses)) * (1 if of_team else -1))


def watch_totals(team: Team) -> Scores:
    """The member knows who votes when, and reads the totals after each."""
    scores, seen, since = np.zeros(COLLEAGUES), 0, 0
    for who in range(COLLEAGUES):
        team.cast(range(TARGET, TARGET + 1), [], range(who, who + 1))
        view = team.me.call(GET_FAULT_LINES, team="crew", limit=200)
        for one in [*view.fault_lines, *view.common_ground]:
            if one.scenario == f"s{TARGET}" and sum(one.counts.values()) > since:
                lead = one.counts.get("Lease", 0) - one.counts.get("Buy", 0)
                scores[since : who + 1], seen, since = lead - seen, lead, who + 1
    return scores


class Start(NamedTuple):
    """What the team has voted on when the member begins."""

    own: tuple[int, ...]
    colleagues: range = range(TARGET + 1)


Strategy = Callable[[Team], Scores]
VOTED, LATE, ABSENT = Start(tuple(EVERY)), Start(tuple(EVERY[:-1])), Start(())


def strategies(imported: bool) -> Iterator[tuple[str, Start, Strategy]]:
    yield "Only read", VOTED, only_read
    for between in (nothing, opt_out_and_in, own_new_scenarios, colleagues_vote_on):
        yield "Change a vote", VOTED, partial(change, between)
        yield "Delete a vote", VOTED, partial(delete, between)
        yield "Vote late", LATE, partial(vote_late, between)
        yield "Pad, late", ABSENT, partial(pad_late, between)
    yield "Made-up person", VOTED, partial(made_up_person, False)
    yield "Made-up person", ABSENT, partial(made_up_person, True)
    yield "Move a category", VOTED, move_category
    yield "Mirror in forecasts", LATE, mirror_in_forecasts
    for of_team in (False, True):
        yield "Backdate for lift or eval", LATE, partial(backdate_for_scores, of_team)
    if not imported:  # A member has no say in what the operator imports, or when.
        for count in (1, 8):
            own = (*range(UNANIMOUS), *EVERY[-count:])
            yield "Pad, in time", Start(own), partial(pad_in_time, count)
        yield "Watch the totals", Start(LATE.own, range(TARGET)), watch_totals


class Trials:
    """Runs strategies against one made-up team. Each gets its own copy of the store."""

    def __init__(self, folder: Path, seed: int, imported: bool) -> None:
        self._folder, self._seed, self._imported = folder, seed, imported
        self._stores: dict[Start, tuple[Path, dict[str, str]]] = {}

    def accuracies(self, start: Start, strategy: Strategy) -> list[float]:
        """Returns the accuracy of guessing from the totals alone, and then with each weight."""
        if start not in self._stores:
            self._stores[start] = (self._folder / str(len(self._stores)), {})
            with self._team(*self._stores[start]) as team:
                team.cast(start.colleagues, start.own)
                team.pairs()
        home, keys = self._stores[start]
        with tempfile.TemporaryDirectory() as copy:
            shutil.copytree(home, copy, dirs_exist_ok=True)
            with self._team(Path(copy), keys) as team:
                scores = np.nan_to_num(strategy(team))
        truth = team.votes[:-1, TARGET]
        prior = np.log(truth.mean() / (1 - truth.mean()))
        return [float(np.mean((prior + weight * scores > 0) == truth)) for weight in (0, *WEIGHTS)]

    @contextmanager
    def _team(self, home: Path, keys: dict[str, str]) -> Iterator[Team]:
        os.environ["SYNC_HOME"] = str(home)
        with Service(Settings.from_environment()) as service:
            yield Team(service, self._seed, self._imported, keys)


def search(votes: str, teams: int) -> None:
    best: dict[str, float] = defaultdict(float)
    with tempfile.TemporaryDirectory() as folder:
        trials = [Trials(Path(folder, str(n)), n, votes == "imported") for n in range(teams)]
        for name, start, strategy in strategies(votes == "imported"):
            runs = [one.accuracies(start, strategy) for one in trials]
            from_totals, *reached = np.mean(runs, axis=0)
            best[name] = max(best[name], *reached)
            print(f"{votes}: {name}: {max(reached):.0%}", flush=True)
    winner = max(best, key=best.__getitem__)
    print(f"{votes}: best {best[winner]:.0%} ({winner}), from the totals {from_totals:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=3)
    parser.add_argument("--votes", choices=["imported", "own"], help="By default, both.")
    arguments = parser.parse_args()
    tune_process()
    for votes in [arguments.votes] if arguments.votes else ["imported", "own"]:
        search(votes, arguments.teams)


if __name__ == "__main__":
    main()
