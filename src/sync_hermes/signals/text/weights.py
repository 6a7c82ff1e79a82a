"""The file of fitted weights that ships with the package. It holds arrays only, no pickle."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sync_hermes.signals.text.heads import Heads

FILE_NAME = "weights.npz"

_Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Weights:
    reasons: Heads
    stances: Heads
    topics: Heads
    english: frozenset[str]  # Stems.
    reference_shares: NDArray[np.float64]


@cache
def shipped_weights() -> Weights:
    with files(__package__).joinpath(FILE_NAME).open("rb") as file, np.load(file) as arrays:
        return Weights(
            reasons=_unpack("reasons", arrays),
            stances=_unpack("stances", arrays),
            topics=_unpack("topics", arrays),
            english=frozenset(arrays["english"].tolist()),
            reference_shares=arrays["reference_shares"],
        )


def save_weights(weights: Weights, path: Path) -> None:
    arrays: dict[str, Any] = {
        **_pack("reasons", weights.reasons),
        **_pack("stances", weights.stances),
        **_pack("topics", weights.topics),
        "english": np.array(sorted(weights.english)),
        "reference_shares": weights.reference_shares,
    }
    np.savez_compressed(path, **arrays)


def _pack(name: str, heads: Heads) -> _Arrays:
    return {
        f"{name}.labels": np.array(heads.labels),
        f"{name}.terms": np.array(sorted(heads.vocabulary, key=heads.vocabulary.__getitem__)),
        f"{name}.meaning": heads.meaning.astype(np.float16),
        f"{name}.wording": heads.wording.astype(np.float16),
        f"{name}.cueing": heads.cueing,
        f"{name}.bias": heads.bias,
    }


def _unpack(name: str, arrays: _Arrays) -> Heads:
    return Heads(
        labels=tuple(arrays[f"{name}.labels"].tolist()),
        vocabulary={term: row for row, term in enumerate(arrays[f"{name}.terms"].tolist())},
        meaning=arrays[f"{name}.meaning"].astype(np.float32),
        wording=arrays[f"{name}.wording"].astype(np.float32),
        cueing=arrays[f"{name}.cueing"],
        bias=arrays[f"{name}.bias"],
    )
