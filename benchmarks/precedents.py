"""How often a deciding precedent is in the first five, and how often a chore gets any.

    python -m benchmarks.precedents [FOLDER ...]

For each person a folder holds NAME-history.csv, NAME-asked.json (each `message` with the `rows`
that decide it, counted from 1), and perhaps NAME-chores.json and NAME-unrelated.json, which list
messages that need no precedent, and decisions on matters that the history does not touch.
"""

import argparse
import csv
import json
import os
import tempfile
from collections import Counter
from pathlib import Path

from sync_hermes.api.choices import RECORD_CHOICES
from sync_hermes.api.client import Client
from sync_hermes.api.precedents import FIND_PRECEDENTS
from sync_hermes.app.service import Service
from sync_hermes.core.settings import Settings

KINDS = {"asked": "deciding one in five", "chores": "chores given one", "unrelated": "unrelated"}


def score(operator: Client, history: Path) -> tuple[Counter[str], Counter[str]]:
    """Returns the hits and the totals, for each kind of message."""
    person = history.name.removesuffix("-history.csv")
    with history.open(encoding="utf-8", newline="") as file:
        rows = [{**row, "scenario": str(n)} for n, row in enumerate(csv.DictReader(file), 1)]
    operator.call(RECORD_CHOICES, team=person, choices=rows)
    hits, totals = Counter[str](), Counter[str]()
    for kind in KINDS:
        path = history.with_name(f"{person}-{kind}.json")
        for one in json.loads(path.read_text("utf-8")) if path.exists() else ():
            message = one["message"] if kind == "asked" else one
            found = operator.call(FIND_PRECEDENTS, person=person, situation=message).precedents
            if kind == "asked":
                found = [it for it in found if int(it.scenario) in one["rows"]]
            hits[kind] += bool(found)
            totals[kind] += 1
    return hits, totals


def report(name: str, hits: Counter[str], totals: Counter[str]) -> None:
    parts = (f"{KINDS[kind]} {hits[kind]}/{n} ({hits[kind] / n:.0%})" for kind, n in totals.items())
    print(f"{name}: {', '.join(parts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    folders = parser.parse_args().folders or [Path(__file__).with_name("people")]
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SYNC_HOME=home, SYNC_URL="", SYNC_DATABASE_URL="")
        with Service(Settings.from_environment()) as service:
            hits, totals = Counter[str](), Counter[str]()
            for history in (path for one in folders for path in sorted(one.glob("*-history.csv"))):
                theirs = score(service.as_operator(), history)
                report(history.name.removesuffix("-history.csv"), *theirs)
                hits.update(theirs[0])
                totals.update(theirs[1])
    report("All", hits, totals)


if __name__ == "__main__":
    main()
