"""Made-up people, whose true leanings are known, as rows of the choice table."""

import random
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

from sync_hermes.people.signals.catalog import NAMES

Row = dict[str, str]

PLANTED = "planted"
MIXED_PEOPLE = 20


def made_up_reasons() -> dict[str, list[str]]:
    sections = Path(__file__).with_name("made_up_reasons.txt").read_text("utf-8").split("\n[")[1:]
    parts = (section.partition("]\n") for section in sections)
    return {signal: lines.splitlines() for signal, _, lines in parts}


def mixed(count: int, chance: random.Random, signal: str = "", strength: float = 0) -> list[str]:
    """Draws `count` signals. Each is `signal` with probability `strength`, and otherwise random."""
    return [signal if chance.random() < strength else chance.choice(NAMES) for _ in range(count)]


def team_around(planted: Sequence[str], chance: random.Random) -> list[Row]:
    """Returns rows for one person with the `planted` signals, and twenty with random ones."""
    others = {f"mixed{n}": mixed(len(planted), chance) for n in range(MIXED_PEOPLE)}
    return rows_for({PLANTED: planted, **others}, chance)


def rows_for(signals_of: dict[str, Sequence[str]], chance: random.Random) -> list[Row]:
    """Makes a scenario a week. Nobody repeats a sentence before using all those of its signal."""
    reasons, rows = made_up_reasons(), []
    for person, signals in signals_of.items():
        unsaid: dict[str, list[str]] = {}
        for week, signal in enumerate(signals):
            if not unsaid.get(signal):
                unsaid[signal] = chance.sample(reasons[signal], len(reasons[signal]))
            rows.append(
                {
                    "person": person,
                    "scenario": f"s{week}",
                    "choice": "Yes",
                    "rationale": unsaid[signal].pop(),
                    "decided_at": str(date(2025, 1, 6) + timedelta(weeks=week)),
                }
            )
    return rows


def with_names_shuffled(rows: Sequence[Row], chance: random.Random) -> list[Row]:
    """Shuffles the names within each scenario.

    Topics and dates stay, and personal traits vanish.
    """
    names: dict[str, list[str]] = {}
    for row in rows:
        names.setdefault(row["scenario"], []).append(row["person"])
    for each in names.values():
        chance.shuffle(each)
    return [{**row, "person": names[row["scenario"]].pop()} for row in rows]
