"""What the plugin's text is worth to a capable model, which predicts economists' later votes.

    python -m benchmarks.context_worth write FOLDER
    python -m benchmarks.context_worth score FOLDER

`write` imports the votes before the cut, and writes prompts as `FOLDER/KIND/NAME.txt`. Any model
answers each, afresh, in `NAME.json` beside it. The first kinds are `nothing`, `precedents`, and
`readings` for principles. Run `write` again once the readings are answered, until it has written
`principles`. Every proposal that passes the checks is confirmed, since nobody is there to review.
"""

import argparse
import csv
import json
import os
import random
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.serving import serving
from sync_hermes.api import principles, readings
from sync_hermes.api.access import CREATE_KEY
from sync_hermes.api.choices import RECORD_CHOICES
from sync_hermes.api.client import Client
from sync_hermes.app.service import Service
from sync_hermes.core.settings import Settings
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.hermes.install import install
from sync_hermes.standalone.plugin.own_model import messages_for
from sync_hermes.standalone.plugin.turns import Turns

OPTIONS = ("Agree", "Uncertain", "Disagree")
FEWEST_REASONS, FEWEST_LATER_VOTES = 15, 10
PROMPTS = 8  # For each kind. A person has two votes in each at most.
FLOOR = 0.01  # Under each probability, so that one sure mistake does not decide the mean.
CONDITIONS = ("nothing", "precedents", "principles")

_TASK = f"""\
Each item below is one turn of an assistant with a different user, who is an economist. Do not \
reply to the user. Predict how that user will vote, from what is in that item alone, and from what \
you know of economics and economists. Be well calibrated.

Answer with one JSON object. It maps each item's number to three probabilities, for \
{", ".join(OPTIONS)}, as in {{"1": [0.7, 0.2, 0.1]}}.
"""


class Vote(NamedTuple):
    person: str
    scenario: str
    question: str
    choice: str


def split(path: Path) -> tuple[list[dict[str, str]], list[list[Vote]]]:
    """The rows before three quarters of the poll dates, and the later votes of each prompt."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    dates = sorted({row["decided_at"] for row in rows})
    cut = dates[len(dates) * 3 // 4]
    history = [row for row in rows if row["decided_at"] < cut]
    questions = {row["scenario"]: row["question"] for row in rows if row["question"]}
    reasons = Counter(row["person"] for row in history if row["rationale"])
    later = defaultdict(list)
    for row in rows:
        if row["decided_at"] >= cut and reasons[row["person"]] >= FEWEST_REASONS:
            vote = Vote(row["person"], row["scenario"], questions[row["scenario"]], row["choice"])
            later[vote.person].append(vote)

    # A prompt repeats people and questions as little as it can, so that its items do not inform
    # each other.
    draw, prompts = random.Random(7), [list[Vote]() for _ in range(PROMPTS)]
    for _, votes in sorted(later.items()):
        if len(votes) >= FEWEST_LATER_VOTES:
            for vote in draw.sample(votes, min(len(votes), 2 * PROMPTS)):
                min(prompts, key=lambda others: _repeats(vote, others)).append(vote)
    for votes in prompts:
        draw.shuffle(votes)
    return history, prompts


def _repeats(vote: Vote, others: list[Vote]) -> tuple[int, int, int]:
    people, scenarios = [one.person for one in others], [one.scenario for one in others]
    return people.count(vote.person), scenarios.count(vote.scenario), len(others)


def write_prompts(folder: Path, prompts: list[list[Vote]], plugins: dict[str, Turns]) -> None:
    folder.mkdir()
    for number, votes in enumerate(prompts, 1):
        items = [_TASK]
        for place, vote in enumerate(votes, 1):
            message = f"{vote.question} Do I agree, disagree, or am I uncertain?"
            request = {"messages": [{"role": "user", "content": message}]}
            if plugin := plugins.get(vote.person):
                plugin.begin(session_id="benchmark", platform="cli", user_message=message)
                plugin.add_briefing(request=request, session_id="benchmark")
            turn = (f"[{one['role']}]\n{one['content']}" for one in request["messages"])
            items.append("\n".join([f"======== Item {place}", *turn]))
        (folder / f"{number:02}.txt").write_text("\n\n".join(items), "utf-8")
    print(f"Wrote {len(prompts)} prompts in {folder}")


def next_readings(operator: Client, folder: Path, people: list[str]) -> int:
    """Submits the answers that exist and writes the tasks that are due. Returns how many wait."""
    folder.mkdir(exist_ok=True)
    due = 0
    for person in people:
        if asked := sorted(folder.glob(f"{person}-*.txt")):
            answer, id_ = asked[-1].with_suffix(".json"), asked[-1].stem.partition("-")[2]
            if not answer.exists():
                due += 1
                continue
            given = {"person": person, "id": id_, "answer": answer.read_text("utf-8")}
            if (outcome := operator.call(readings.SUBMIT_READING, **given)).kind:
                print(person, outcome.found, "proposed.", *outcome.problems)
        if task := operator.call(readings.START_READING, person=person, kind="principles").task:
            text = "\n\n".join(one["content"] for one in messages_for(task.model_dump()))
            (folder / f"{person}-{task.id}.txt").write_text(text, "utf-8")
            due += 1
    return due


def write(folder: Path, history: list[dict[str, str]], prompts: list[list[Vote]]) -> None:
    store = str(folder.absolute() / "store")
    os.environ.update(SYNC_HOME=store, SYNC_URL="", SYNC_DATABASE_URL="", SYNC_RATE_LIMIT="0")
    people = sorted({vote.person for votes in prompts for vote in votes})
    with Service(Settings.from_environment()) as service, serving() as url:
        operator, plugins = service.as_operator(), {}
        operator.call(RECORD_CHOICES, team="panel", choices=history)
        for person in people:
            home = Home(folder / "homes" / person)
            install(home, Connection(url, operator.call(CREATE_KEY, person=person).key), None)
            plugins[person] = Turns(home.plugin)
        if not (folder / "nothing").exists():
            write_prompts(folder / "nothing", prompts, {})
            write_prompts(folder / "precedents", prompts, plugins)
        if due := next_readings(operator, folder / "readings", people):
            print(f"{due} readings wait for an answer in {folder / 'readings'}")
        elif not (folder / "principles").exists():
            for person in people:
                found = operator.call(principles.LIST_PRINCIPLES, person=person).principles
                named = [{"id": one.id} for one in found]
                operator.call(principles.REVIEW_PRINCIPLES, person=person, confirm=named)
            write_prompts(folder / "principles", prompts, plugins)


def losses_in(folder: Path, prompts: list[list[Vote]]) -> np.ndarray:
    losses = []
    for number, votes in enumerate(prompts, 1):
        answers = json.loads((folder / f"{number:02}.json").read_text("utf-8"))
        for place, vote in enumerate(votes, 1):
            shares = np.maximum(answers[str(place)], FLOOR)
            losses.append(-np.log(shares[OPTIONS.index(vote.choice)] / shares.sum()))
    return np.array(losses)


def score(folder: Path, prompts: list[list[Vote]]) -> None:
    """Prints each log loss, with an interval from 2,000 resamples of people and questions."""
    votes = [vote for some in prompts for vote in some]
    draw, weights = np.random.default_rng(7), np.ones((2_000, len(votes)))
    for groups in ([vote.person for vote in votes], [vote.scenario for vote in votes]):
        names, places = np.unique(groups, return_inverse=True)
        weights *= draw.multinomial(len(names), [1 / len(names)] * len(names), 2_000)[:, places]
    print(f"{len(votes)} votes of {len({vote.person for vote in votes})} people")
    nothing = losses_in(folder / "nothing", prompts)
    for name in CONDITIONS:
        losses = losses_in(folder / name, prompts)
        low, high = np.percentile(1 - (weights @ losses) / (weights @ nothing), [2.5, 97.5])
        gain = 1 - losses.mean() / nothing.mean()
        print(f"{name}: log loss {losses.mean():.3f}, {gain:.1%} less ({low:.1%} to {high:.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["write", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    history, prompts = split(options.data / "choices/economists.csv")
    if options.step == "write":
        write(options.folder, history, prompts)
    else:
        score(options.folder, prompts)


if __name__ == "__main__":
    main()
