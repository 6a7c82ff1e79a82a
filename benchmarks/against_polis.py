"""Our camps, fault lines and common ground, beside those of red-dwarf's Polis pipeline.

    python -m venv /tmp/peer && /tmp/peer/bin/pip install red-dwarf==0.4.0
    python -m benchmarks.against_polis --peer-python /tmp/peer/bin/python

red-dwarf is no dependency of ours. It gets the votes on its standard input, and fetches nothing.
"""

import argparse
import csv
import inspect
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from sync_hermes.access.tables import teams
from sync_hermes.api.choices import RECORD_CHOICES
from sync_hermes.app.service import Service
from sync_hermes.core.settings import Settings
from sync_hermes.people.choices.readers import read_path
from sync_hermes.people.choices.sides import Reply, reply_of
from sync_hermes.teams.views.clustering import adjusted_rand
from sync_hermes.teams.views.fault_lines import fault_lines_of
from sync_hermes.teams.views.loading import load_record
from sync_hermes.teams.views.record import TeamRecord
from sync_hermes.teams.views.scope import Scope

TOP = 10
VOTES = {Reply.ASSENT: 1, Reply.DISSENT: -1, Reply.PASS: 0}

Groups = dict[int, int]  # Each person's group, by their index in the record.


class Result(NamedTuple):
    groups: Groups
    # Scenarios, by their place in the record.
    divisive: list[int]
    common: list[int]


def in_peer():
    """Runs in the other Python, where nothing else of this file exists."""
    import json
    import sys

    from reddwarf.implementations.polis import run_pipeline

    result = run_pipeline(**json.load(sys.stdin), random_state=0)
    groups = result.participants_df["cluster_id"].dropna()
    extremity = result.statements_df["extremity"].sort_values(ascending=False)
    common = [one["tid"] for side in result.consensus.values() for one in side]
    placed = [[int(person), int(group)] for person, group in groups.items()]
    print(json.dumps([placed, extremity.index.tolist(), common]))


def theirs(python: str, record: TeamRecord, *, passes: bool = True, **settings: object) -> Result:
    votes = [
        {"participant_id": person, "statement_id": int(record.scenario_of[option]), "vote": vote}
        for person, option in record.votes.tolist()
        if (vote := VOTES[reply_of(record.options[option])]) or passes
    ]
    command = [python, "-W", "ignore::UserWarning", "-c", inspect.getsource(in_peer) + "in_peer()"]
    given = json.dumps({"votes": votes, **settings})
    said = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True)
    groups, divisive, common = json.loads(said.stdout)
    return Result(dict(groups), divisive[:TOP], common)


def ours(record: TeamRecord) -> tuple[Result, float | None]:
    """Returns our result, and the stability of its camps."""
    view, camps = fault_lines_of(Scope.whole("team", record))
    place = {scenario.ref: at for at, scenario in enumerate(record.scenarios)}
    groups = {at: camp for at, camp in enumerate(camps.of_person.tolist()) if camp >= 0}
    listed = (
        [place[one.scenario] for one in some[:TOP]]
        for some in (view.fault_lines, view.common_ground)
    )
    return Result(groups, *listed), camps.stability


def imported(path: Path) -> TeamRecord:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SYNC_HOME=folder, SYNC_URL="", SYNC_DATABASE_URL="")
        with Service(Settings.from_environment()) as service:
            service.as_operator().call(RECORD_CHOICES, team="team", choices=read_path(path).rows)
            with service.database.connect() as db:
                return load_record(db, db.execute(select(teams.c.id)).scalar_one(), current=True)


def from_export(path: Path, record: TeamRecord) -> tuple[Groups, list[int]]:
    """Polis's own groups, and the statements that a moderator took out."""
    if not path.is_dir():
        return {}, []

    def column(file: str, key: str, value: str) -> dict[str, str]:
        with (path / file).open(encoding="utf-8", newline="") as lines:
            return {row[key]: row[value] for row in csv.DictReader(lines)}

    group = column("participants-votes.csv", "participant", "group-id")
    moderated = column("comments.csv", "comment-id", "moderated")
    # Our handles and scenario ids end in Polis's numbers.
    people = (name.rpartition("-")[2] for name in record.names)
    statements = (one.ref.rpartition("-s")[2] for one in record.scenarios)
    return (
        {at: int(group[id_]) for at, id_ in enumerate(people) if group.get(id_)},
        [at for at, id_ in enumerate(statements) if moderated[id_] == "-1"],
    )


def sizes(groups: Groups) -> str:
    return "/".join(str(size) for _, size in Counter(groups.values()).most_common()) or "-"


def alike(one: Groups, other: Groups) -> str:
    """Returns the adjusted Rand index of two groupings, over the people who are in both."""
    both = [(one[person], other[person]) for person in one.keys() & other.keys()]
    return f"{adjusted_rand(*np.array(both).T):.2f}" if both else "-"


def shared(some: list[int], among: list[int]) -> str:
    return f"{len(set(some) & set(among))} of {len(some)}"


def compared(path: Path, python: str) -> tuple[dict[str, object], dict[str, object]]:
    """Returns a row of results, and a row that removes the methods' differences one by one."""
    record = imported(path)
    polis, taken_out = from_export(path, record)
    we, stability = ours(record)
    peer = theirs(python, record, mod_out_statement_ids=taken_out)
    count = {"force_group_count": len(set(we.groups.values())) or None}
    same_count = theirs(python, record, mod_out_statement_ids=taken_out, **count)
    same_votes = theirs(python, record, passes=False, **count)
    votes = np.bincount(record.vote_scenarios)
    results = {
        "Conversation": path.name,
        "Our camps": sizes(we.groups),
        "Stability": "chance" if stability is None else stability,
        "red-dwarf": sizes(peer.groups),
        "Polis": sizes(polis),
        "Rand: we, red-dwarf": alike(we.groups, peer.groups),
        "We, Polis": alike(we.groups, polis),
        "red-dwarf, Polis": alike(peer.groups, polis),
        "Fault lines in its ten": shared(we.divisive, peer.divisive),
        "Its consensus in our ten": shared(peer.common, we.common),
    }
    causes = {
        "Conversation": path.name,
        "Passes": f"{1 - record.is_side[record.votes[:, 1]].mean():.0%}",
        "Rand, given our count": alike(we.groups, same_count.groups),
        "And our votes": alike(we.groups, same_votes.groups),
        "Fault lines, given our votes": shared(we.divisive, same_votes.divisive),
        "Ours moderated out": shared(we.divisive, taken_out),
        "Median votes on our ten": int(np.median(votes[we.divisive])),
        "On its ten": int(np.median(votes[peer.divisive])),
    }
    return results, causes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--peer-python", required=True, help="A Python that has red-dwarf.")
    options = parser.parse_args()
    paths = [*sorted(options.data.glob("polis/*")), *sorted(options.data.glob("choices/*.csv"))]
    for rows in zip(*(compared(path, options.peer_python) for path in paths), strict=True):
        for cells in (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)):
            print("| " + " | ".join(map(str, cells)) + " |")
        print()


if __name__ == "__main__":
    main()
