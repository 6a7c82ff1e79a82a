"""The file of fitted weights that ships with the package. It holds arrays only, no pickle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sync_hermes.signals.text.heads import Heads
from sync_hermes.signals.text.models import ReasonModel, ValueModel
from sync_hermes.signals.text.network import Network
from sync_hermes.signals.text.spelling import Spelling

FILE_NAME = "weights.npz"

_Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Weights:
    reasons: ReasonModel
    values: ValueModel
    stances: Heads
    topics: Heads
    english: frozenset[str]  # Stems.
    reference_shares: NDArray[np.float64]


@cache
def shipped_weights() -> Weights:
    with files(__package__).joinpath(FILE_NAME).open("rb") as file, np.load(file) as arrays:
        return Weights(
            reasons=ReasonModel(_unpack_networks("reasons", arrays), _unpack("gist", arrays)),
            values=ValueModel(
                labels=tuple(arrays["values.labels"].tolist()),
                networks=_unpack_networks("values", arrays),
                spelling=Spelling(*_widened("spelling", Spelling._fields, arrays)),
            ),
            stances=_unpack("stances", arrays),
            topics=_unpack("topics", arrays),
            english=frozenset(arrays["english"].tolist()),
            reference_shares=arrays["reference_shares"],
        )


def save_weights(weights: Weights, path: Path) -> None:
    arrays: dict[str, Any] = {
        **_pack_networks("reasons", weights.reasons.networks),
        **_pack("gist", weights.reasons.gist),
        "values.labels": np.array(weights.values.labels),
        **_pack_networks("values", weights.values.networks),
        **_narrowed("spelling", Spelling._fields, weights.values.spelling),
        **_pack("stances", weights.stances),
        **_pack("topics", weights.topics),
        "english": np.array(sorted(weights.english)),
        "reference_shares": weights.reference_shares,
    }
    np.savez_compressed(path, **arrays)


def _narrowed(name: str, fields: Sequence[str], arrays: Sequence[Any]) -> _Arrays:
    pairs = zip(fields, arrays, strict=True)
    return {f"{name}.{field}": np.array(array, dtype=np.float16) for field, array in pairs}


def _widened(name: str, fields: Sequence[str], arrays: _Arrays) -> list[NDArray[np.float32]]:
    return [arrays[f"{name}.{field}"].astype(np.float32) for field in fields]


def _pack_networks(name: str, networks: Sequence[Network]) -> _Arrays:
    return _narrowed(name, Network._fields, list(zip(*networks, strict=True)))


def _unpack_networks(name: str, arrays: _Arrays) -> list[Network]:
    return [Network(*each) for each in zip(*_widened(name, Network._fields, arrays), strict=True)]


def _pack(name: str, heads: Heads) -> _Arrays:
    return {
        f"{name}.labels": np.array(heads.labels),
        f"{name}.terms": np.array(sorted(heads.vocabulary, key=heads.vocabulary.__getitem__)),
        f"{name}.meaning": heads.meaning.astype(np.float16),
        f"{name}.wording": heads.wording.astype(np.float16),
        f"{name}.bias": heads.bias,
    }


def _unpack(name: str, arrays: _Arrays) -> Heads:
    return Heads(
        labels=tuple(arrays[f"{name}.labels"].tolist()),
        vocabulary={term: row for row, term in enumerate(arrays[f"{name}.terms"].tolist())},
        meaning=arrays[f"{name}.meaning"].astype(np.float32),
        wording=arrays[f"{name}.wording"].astype(np.float32),
        bias=arrays[f"{name}.bias"],
    )
