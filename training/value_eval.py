"""The Touché23-ValueEval arguments (Mirzakhmedova, Kiesel et al., CC BY-SA 4.0), as signals."""

import csv
from pathlib import Path

from training.examples import Example

DEFAULT_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

CATEGORIES = {
    "principle": ("Conformity: rules",),
    "evidence": ("Universalism: objectivity",),
    "caution": ("Security: personal", "Security: societal"),
    "exploration": ("Stimulation", "Self-direction: thought"),
    "fairness": ("Universalism: concern",),
    "care": ("Benevolence: caring",),
    "autonomy": ("Self-direction: action",),
    "thrift": ("Power: resources",),
    "consensus": ("Conformity: interpersonal", "Universalism: tolerance"),
}


def read_premises(data: Path, part: str) -> list[Example]:
    """The premises of the `training` or the `validation` part, with signals and categories."""
    labels = {row["Argument ID"]: row for row in _rows(data / "values" / f"labels-{part}.tsv")}
    return [
        Example(row["Premise"], _labels(labels[row["Argument ID"]]))
        for row in _rows(data / "values" / f"arguments-{part}.tsv")
    ]


def _labels(row: dict[str, str]) -> frozenset[str]:
    categories = frozenset(name for name, value in row.items() if value == "1")
    return categories | {signal for signal, names in CATEGORIES.items() if categories & set(names)}


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
