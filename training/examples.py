"""The model-written examples in the folders beside this file.

A line such as `[care, fairness]` or `[public policy]` labels the lines below it, and `[none]` gives
them no label. Commas separate several labels. Lines that start with `#` are comments.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Example(NamedTuple):
    text: str
    labels: frozenset[str]


def read_examples(kind: str) -> list[Example]:
    """Reads the examples in a folder, such as `reasons`, or in a file, such as `voice/frames`."""
    examples = []
    named = Path(__file__).parent / kind
    for path in sorted(named.glob("*.txt")) if named.is_dir() else [named.with_suffix(".txt")]:
        labels: frozenset[str] = frozenset()
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                labels = frozenset(line.strip("[]").split(", ")) - {"none"}
            elif line and not line.startswith("#"):
                examples.append(Example(line, labels))
    return examples


def label_table(examples: Sequence[Example], labels: Sequence[str]) -> NDArray[np.float32]:
    """Returns a 0/1 matrix with a row for each example and a column for each label."""
    return np.array([[label in each.labels for label in labels] for each in examples], np.float32)
