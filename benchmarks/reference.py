"""Forecasts and signals against the reference models that docs/measurements.md describes.

    python -m benchmarks.reference [--with-keys]

Each split is imported into an empty store and asked through `predict`, with no dates on the rows.
"""

import argparse
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from sync_hermes.access.dispatch.admission import Credentials
from sync_hermes.api.access import CREATE_KEY
from sync_hermes.api.choice_table import AskedRow, ChoiceRow
from sync_hermes.api.choices import RECORD_CHOICES
from sync_hermes.api.client import Client
from sync_hermes.api.forecasts import PREDICT_CHOICES, Prediction
from sync_hermes.app.service import InProcess, Service
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.settings import Settings
from sync_hermes.people.choices.readers import read_path
from sync_hermes.people.forecasts.model.scoring import calibration_error, outcome_of
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text import TextReader
from training.value_eval import CATEGORIES, DEFAULT_DATA, read_premises

# Log loss of the base rate (for open scenarios, of their majority), and of the reference model.
REFERENCE = {
    "new": {
        "gnars": (0.410, 0.414),
        "brexit": (0.998, 0.917),
        "ubi": (0.762, 0.618),
        "housing": (1.010, 0.899),
        "biodiversity": (0.769, 0.648),
    },
    "open": {
        "gnars": (0.308, 0.288),
        "brexit": (0.763, 0.693),
        "ubi": (0.655, 0.572),
        "housing": (0.839, 0.708),
        "biodiversity": (0.753, 0.601),
    },
}
REFERENCE_AUC = {"TF-IDF": 0.727, "MiniLM": 0.759, "both": 0.770}
TEAM = "bench"


def split(rows: Sequence[ChoiceRow], kind: str) -> tuple[list[ChoiceRow], list[ChoiceRow]]:
    """Returns the training rows and the rows to score, each with its scenario's description."""
    first = {row.scenario_id: row for row in reversed(rows)}
    described = [
        row.model_copy(
            update=first[row.scenario_id].model_dump(include={"question", "context", "options"})
        )
        for row in rows
    ]
    scenarios, draw = list(dict.fromkeys(row.scenario_id for row in rows)), random.Random(7)
    late = set(scenarios[len(scenarios) * 4 // 5 :])
    held = [row.scenario_id in late if kind == "new" else draw.random() < 0.2 for row in rows]
    known = [row for row, out in zip(described, held, strict=True) if not out]
    left = Counter(row.person for row in known)
    pairs = zip(described, held, strict=True)
    return known, [row for row, out in pairs if out and left[row.person] >= 5]


def asked(rows: Sequence[ChoiceRow]) -> list[AskedRow]:
    shown = {"person", "scenario", "question", "context", "options"}
    return [AskedRow(**row.model_dump(include=shown)) for row in rows]


def by_own_keys(service: Service, rows: Sequence[ChoiceRow]) -> Iterator[Prediction]:
    theirs = defaultdict(list)
    for row in rows:
        theirs[row.person].append(row)
    for person, own in theirs.items():
        key = service.as_operator().call(CREATE_KEY, person=person).key
        [caller] = service.dispatcher.admit([Credentials(key, "", "rest", "benchmark")])
        client = Client(InProcess(service.dispatcher, caller))
        yield from client.call(PREDICT_CHOICES, team=TEAM, rows=asked(own)).predictions


def outcomes(rows: Sequence[ChoiceRow], predictions: Sequence[Prediction]) -> np.ndarray:
    """Returns a matrix with a row for each choice, and columns for hit, loss and confidence."""
    given = {(one.person, one.scenario): one.probabilities for one in predictions}
    found = [(given[row.person, row.scenario_id], row.choice) for row in rows]
    return np.array([outcome_of([*p.values()], [*p].index(choice)) for p, choice in found])


def measure_forecasts(data: Path, kind: str, with_keys: bool) -> None:
    print(f"\n{kind:13}      n   base  reference   ours  against  calibration  with keys  says")
    losses, scored = [], []
    for name, (base, reference) in REFERENCE[kind].items():
        known, held = split(read_path(data / "choices" / f"{name}.csv").rows, kind)
        with tempfile.TemporaryDirectory() as home, Service(Settings(Path(home))) as service:
            operator = service.as_operator()
            operator.call(RECORD_CHOICES, team=TEAM, choices=known)
            reply = operator.call(PREDICT_CHOICES, team=TEAM, rows=asked(held))
            keyed = outcomes(held, [*by_own_keys(service, held)]) if with_keys else None
        scored.append(outcomes(held, reply.predictions))
        hits, loss, confidences = scored[-1].T
        losses.append((loss.mean(), reference))
        check = reply.new_scenarios if kind == "new" else reply.open_scenarios
        print(
            f"{name:13}{len(held):7,}  {base:.3f}      {reference:.3f}  {loss.mean():.3f}  "
            f"{loss.mean() / reference - 1:+7.1%}        {calibration_error(hits, confidences):.3f}"
            f"      {'    -' if keyed is None else f'{keyed[:, 1].mean():.3f}'}  {check.verdict}"
        )
    ours, references = np.transpose(losses)
    hits, _, confidences = np.vstack(scored).T
    print(
        f"mean {ours.mean():.3f} against {references.mean():.3f}: "
        f"{ours.mean() / references.mean() - 1:+.1%}; mean of the ratios "
        f"{np.mean(ours / references) - 1:+.1%}; calibration error of all rows together "
        f"{calibration_error(hits, confidences):.3f}"
    )


def measure_signals(data: Path) -> None:
    premises = read_premises(data, "validation")
    scores = TextReader(Embedder()).scores([premise.text for premise in premises])
    areas = [
        roc_auc_score([name in one.labels for one in premises], scores[:, NAMES.index(name)])
        for name in CATEGORIES
    ]
    references = ", ".join(f"{name} {area:.3f}" for name, area in REFERENCE_AUC.items())
    print(
        f"\nSignals, mean AUC on ValueEval's validation part: {np.mean(areas):.3f} ({references})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--with-keys", action="store_true", help="also as each person: slow")
    options = parser.parse_args()
    threadpool_limits(1)
    for kind in REFERENCE:
        measure_forecasts(options.data, kind, options.with_keys)
    measure_signals(options.data)


if __name__ == "__main__":
    main()
