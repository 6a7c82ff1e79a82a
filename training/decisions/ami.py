"""The AMI Meeting Corpus (CC BY 4.0), and the rule by which findings in it are scored."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sync_hermes.teams.decisions.models import Utterance

DEFAULT_DATA = Path(__file__).parents[3] / "shared" / "data" / "meetings"
REACH = 3  # A finding matches an annotated decision within this many lines.

Lines = Sequence[int]


class Meeting(NamedTuple):
    series: str  # The same four people meet four times.
    utterances: list[Utterance]
    decisions: list[Lines]


class Score(NamedTuple):
    matched: int
    found: int
    gold: int

    def __str__(self) -> str:
        return (
            f"precision {self.matched / max(self.found, 1):.3f}, "
            f"recall {self.matched / self.gold:.3f}, "
            f"F1 {2 * self.matched / (self.found + self.gold):.3f} "
            f"({self.matched} right of {self.found} found; {self.gold} annotated)"
        )


def read_meetings(folder: Path) -> list[Meeting]:
    paths = sorted(folder.glob("*.txt"))
    if not paths:
        raise SystemExit(f"No meetings in {folder}. Name their folder with --data.")
    return [_read(path) for path in paths]


def score(meetings: Iterable[Meeting], findings: Iterable[Sequence[Lines]]) -> Score:
    counts = [
        (_matched(found, meeting.decisions), len(found), len(meeting.decisions))
        for meeting, found in zip(meetings, findings, strict=True)
    ]
    return Score(*map(sum, zip(*counts, strict=True)))


def near(found: Lines, gold: Lines) -> bool:
    return any(abs(line - other) <= REACH for line in found[:3] for other in gold)


def _matched(found: Sequence[Lines], gold: Sequence[Lines]) -> int:
    """Counts greedy one-to-one matches, which never exceed those of the best pairing."""
    free = list(gold)
    for lines in found:
        if match := next((each for each in free if near(lines, each)), None):
            free.remove(match)
    return len(gold) - len(free)


def _read(path: Path) -> Meeting:
    rows = (row.partition(": ") for row in path.read_text(encoding="utf-8").splitlines())
    gold = json.loads(path.with_suffix(".gold.json").read_text(encoding="utf-8"))
    return Meeting(
        series=path.stem[:6],
        utterances=[Utterance(who, text, line) for line, (who, _, text) in enumerate(rows, 1)],
        decisions=[each["lines"] for each in gold["decisions"] if each["lines"]],
    )
