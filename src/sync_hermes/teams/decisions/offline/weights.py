"""The file of fitted weights that ships with the package. It holds arrays only, no pickle.

Fitted to the AMI Meeting Corpus 1.6.2 (AMI Consortium, CC BY 4.0) by `training.build_decisions`.
"""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sync_hermes.core.language.embedder import Vectors
from sync_hermes.teams.decisions.offline.scorers import Forest, Linear

FILE_NAME = "weights.npz"


class Weights(NamedTuple):
    cues: Linear  # Scores whether a sentence states a decision, and whether it is near one.
    acts: Linear
    forest: Forest
    calibration: Vectors  # Weights for `Passage.evidence`, followed by a bias.


@cache
def shipped_weights() -> Weights:
    with files(__package__).joinpath(FILE_NAME).open("rb") as file, np.load(file) as arrays:
        cues, acts = (
            Linear(
                {term: row for row, term in enumerate(arrays[f"{name}.terms"].tolist())},
                *(arrays[f"{name}.{field}"].astype(np.float32) for field in Linear._fields[1:]),
            )
            for name in ("cues", "acts")
        )
        forest = Forest(*(arrays[f"forest.{field}"] for field in Forest._fields))
        return Weights(cues, acts, forest, arrays["calibration"])


def save_weights(weights: Weights, path: Path) -> None:
    arrays: dict[str, Any] = {f"forest.{k}": v for k, v in weights.forest._asdict().items()}
    for name, model in (("cues", weights.cues), ("acts", weights.acts)):
        arrays[f"{name}.terms"] = np.array(sorted(model.terms, key=model.terms.__getitem__))
        for field in Linear._fields[1:]:
            arrays[f"{name}.{field}"] = getattr(model, field).astype(np.float16)
    np.savez_compressed(path, calibration=weights.calibration, **arrays)
