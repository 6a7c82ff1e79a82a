"""Rebuilds the weights that ship with the package: `python -m training.build_weights`."""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.people.signals import text
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text.weights import FILE_NAME, Weights, save_weights
from sync_hermes.people.signals.text.words import stem, words
from training.build_voice import build_voice
from training.examples import Example, read_examples
from training.fitting import fit_arguments, fit_leanings, fit_reasons, fit_stances, fit_topics
from training.fitting_values import fit_values
from training.teacher import Teacher
from training.value_eval import DEFAULT_DATA, read_premises

# Political arguments dwell on harm and rights far more than everyday decisions do.
EQUAL_SHARE_WEIGHT = 0.5


def build_weights(embedder: Embedder, data: Path, teacher_python: Path) -> Weights:
    reasons, stances, topics = map(read_examples, ("reasons", "stances", "topics"))
    premises = read_premises(data, "training")
    remarks = [*(each for each in reasons if not each.labels), *topics]
    weights = Weights(
        reasons=fit_reasons(reasons, stances, topics, embedder),
        values=fit_values(premises, embedder, Teacher()),
        arguments=fit_arguments(premises, remarks, read_examples("arguments"), embedder),
        voice=build_voice(premises, embedder, teacher_python),
        leanings=fit_leanings(read_examples("options"), embedder),
        stances=fit_stances(stances, reasons, embedder),
        topics=fit_topics(topics, embedder),
        english=_stems([*reasons, *stances, *topics, *premises]),
        reference_shares=np.full(len(NAMES), 1 / len(NAMES)),
    )
    return replace(weights, reference_shares=_shares(text.TextReader(embedder, weights), premises))


def _stems(examples: Sequence[Example]) -> frozenset[str]:
    return frozenset(stem(word) for each in examples for word in words(each.text) if word.isascii())


def _shares(reader: text.TextReader, premises: Sequence[Example]) -> NDArray[np.float64]:
    found = reader.reasons([premise.text for premise in premises])
    counts = Counter(reason.signal for reasons in found for reason in reasons)
    observed = np.array([counts[name] for name in NAMES]) / counts.total()
    return (1 - EQUAL_SHARE_WEIGHT) * observed + EQUAL_SHARE_WEIGHT / len(NAMES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, help="holds the folder values/")
    parser.add_argument(
        "--teacher-python", type=Path, required=True, help="a Python with torch and transformers"
    )
    options = parser.parse_args()
    path = Path(text.__file__).with_name(FILE_NAME)
    save_weights(build_weights(Embedder(), options.data, options.teacher_python), path)
    print(f"Wrote {path} ({path.stat().st_size // 1024} KiB)")


if __name__ == "__main__":
    main()
