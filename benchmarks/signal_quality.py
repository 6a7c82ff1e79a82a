"""How well text is read: `python -m benchmarks.signal_quality`."""

import argparse
import csv
import random
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.text import one_line
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text import Reason, TextReader
from sync_hermes.people.signals.text.weights import shipped_weights
from training.examples import Example, read_examples
from training.fitting import fit_stances, fit_topics
from training.value_eval import CATEGORIES, DEFAULT_DATA, read_premises
from training.voice_examples import voiced

FOLDS = 5
SEED = 7

Outcome = tuple[Set[str], Set[str]]  # The labels that an example has, and those found in it.


def cross_validate(embedder: Embedder) -> None:
    outcomes: dict[str, list[Outcome]] = {"stances": [], "topics": []}
    reasons = read_examples("reasons")
    folds = zip(*(_folds(read_examples(kind)) for kind in outcomes), strict=True)
    for (stances, new_stances), (topics, new_topics) in folds:
        weights = replace(
            shipped_weights(),
            stances=fit_stances(stances, reasons, embedder),
            topics=fit_topics(topics, embedder),
        )
        reader = TextReader(embedder, weights)
        categories = [{each.category} - {None} for each in reader.topics(_texts(new_topics))]
        outcomes["stances"] += _outcomes(new_stances, reader.stances(_texts(new_stances)))
        outcomes["topics"] += _outcomes(new_topics, categories)
    print(f"Model-written examples, {FOLDS}-fold cross-validation")
    for kind, results in outcomes.items():
        _report(kind, results)


def held_out(reader: TextReader) -> None:
    examples = read_examples("held_out/reasons")
    found = reader.reasons(_texts(examples))
    print("Model-written examples, held out")
    _report("reasons", _outcomes(examples, [{each.signal for each in some} for some in found]))
    strongest = [{each.signal for each in some[:1]} for some in found]
    _report("strongest only", _outcomes(examples, strongest))
    highest = reader.scores(_texts(examples)).argmax(axis=1)
    pairs = zip(examples, highest, strict=True)
    right = [NAMES[column] in each.labels for each, column in pairs if each.labels]
    print(f"  the right signal has the highest score in {np.mean(right):.2f}")


def held_out_voice(reader: TextReader) -> None:
    examples = [voiced(each) for each in read_examples("held_out/voice")]
    found = reader.reasons([each.text for each in examples])
    print("Model-written examples of voice, held out")
    for title, attitude in (("given no weight", 0), ("given weight", 1)):
        counted = [
            name in {reason.signal for reason in reasons}
            for example, reasons in zip(examples, found, strict=True)
            for name, held in example.held.items()
            if held == attitude
        ]
        print(f"  {title:16}counted {sum(counted)} of {len(counted)}")


def value_eval(reader: TextReader, data: Path) -> None:
    premises = read_premises(data, "validation")
    scores = reader.scores(_texts(premises))
    areas = {
        name: roc_auc_score(
            [name in each.labels for each in premises], scores[:, NAMES.index(name)]
        )
        for name in CATEGORIES
    }
    print(f"ValueEval validation part, {len(premises)} premises, AUC")
    for name, area in {**areas, "mean": np.mean(list(areas.values()))}.items():
        print(f"  {name:16}{area:.3f}")


def print_quotes(reader: TextReader, data: Path, count: int) -> None:
    """A sample to judge for precision."""
    quotes = [
        f"{reason.signal}: {one_line(reason.quote)}"
        for _, reasons in _read_gnars(reader, data)
        for reason in reasons
    ]
    _print_sample(quotes, count)


def print_rationales(reader: TextReader, data: Path, count: int) -> None:
    """A sample to judge for missed reasons."""
    lines = [
        f"{[reason.signal for reason in reasons]} {one_line(text)}"
        for text, reasons in _read_gnars(reader, data)
    ]
    _print_sample(lines, count)


def _read_gnars(reader: TextReader, data: Path) -> list[tuple[str, list[Reason]]]:
    """Reads the even-numbered people's rationales. Only the rest may be used for tuning."""
    with (data / "choices" / "gnars.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if int(row["person"][1:]) % 2 == 0]
    texts = list(dict.fromkeys(row["rationale"] for row in rows if row["rationale"].strip()))
    return list(zip(texts, reader.reasons(texts), strict=True))


def _print_sample(lines: Sequence[str], count: int) -> None:
    sample = random.Random(SEED).sample(lines, min(count, len(lines)))
    print(f"{len(sample)} of {len(lines)}")
    for number, line in enumerate(sample, 1):
        print(f"{number:3} {line}")


def _folds(examples: Sequence[Example]) -> Iterator[tuple[list[Example], list[Example]]]:
    shuffled = random.Random(SEED).sample(examples, len(examples))
    for fold in range(FOLDS):
        rest = [each for place, each in enumerate(shuffled) if place % FOLDS != fold]
        yield rest, shuffled[fold::FOLDS]


def _texts(examples: Sequence[Example]) -> list[str]:
    return [example.text for example in examples]


def _outcomes(examples: Sequence[Example], found: Sequence[Set[str]]) -> list[Outcome]:
    return list(zip((example.labels for example in examples), found, strict=True))


def _report(name: str, outcomes: Sequence[Outcome]) -> None:
    right = sum(len(has & found) for has, found in outcomes)
    claimed = sum(len(found) for _, found in outcomes)
    labels = sum(len(has) for has, _ in outcomes)
    print(f"  {name:16}precision {right / claimed:.2f}  recall {right / labels:.2f}  of {labels}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA, help="holds values/, choices/")
    parser.add_argument("--quotes", type=int, help="only print this many gnars quotes")
    parser.add_argument("--rationales", type=int, help="only print this many gnars rationales")
    arguments = parser.parse_args()
    embedder = Embedder()
    reader = TextReader(embedder)
    if arguments.quotes:
        print_quotes(reader, arguments.data, arguments.quotes)
    elif arguments.rationales:
        print_rationales(reader, arguments.data, arguments.rationales)
    else:
        cross_validate(embedder)
        held_out(reader)
        held_out_voice(reader)
        value_eval(reader, arguments.data)


if __name__ == "__main__":
    main()
