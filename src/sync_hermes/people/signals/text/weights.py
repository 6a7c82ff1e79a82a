"""Loads and saves the fitted weights that ship with the package, as arrays with no pickle."""

import hashlib
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sync_hermes.people.signals.text.models import Heads, Network, ReasonModel, Spelling, ValueModel
from sync_hermes.people.signals.text.voice import Layer, VoiceModel

FILE_NAME = "weights.npz"

_Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Weights:
    reasons: ReasonModel
    values: ValueModel
    arguments: Network  # Whether a passage argues from a value at all.
    voice: VoiceModel
    stances: Heads
    leanings: Heads
    topics: Heads
    english: frozenset[str]  # The stems of known English words.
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
            arguments=_unpack_networks("arguments", arrays)[0],
            voice=VoiceModel(_unpack_layers(arrays), *_unpack_networks("verdict", arrays)),
            stances=_unpack("stances", arrays),
            leanings=_unpack("leanings", arrays),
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
        **_pack_networks("arguments", [weights.arguments]),
        **_pack_layers(weights.voice.layers),
        **_pack_networks("verdict", [weights.voice.verdict]),
        **_pack("stances", weights.stances),
        **_pack("leanings", weights.leanings),
        **_pack("topics", weights.topics),
        "english": np.array(sorted(weights.english)),
        "reference_shares": weights.reference_shares,
    }
    np.savez_compressed(path, **arrays)


def weights_digest() -> str:
    """Identifies the shipped weights, so that a store can tell when to reread its choices.

    It hashes the checksums that the archive lists, so opening a store loads no weights.
    """
    shipped = files(__package__).joinpath(FILE_NAME)
    with shipped.open("rb") as file, zipfile.ZipFile(file) as archive:
        listed = sorted((one.filename, one.file_size, one.CRC) for one in archive.infolist())
    return hashlib.sha256(repr(listed).encode()).hexdigest()[:16]


def _narrowed(name: str, fields: Sequence[str], arrays: Sequence[Any]) -> _Arrays:
    pairs = zip(fields, arrays, strict=True)
    return {f"{name}.{field}": np.array(array, dtype=np.float16) for field, array in pairs}


def _widened(name: str, fields: Sequence[str], arrays: _Arrays) -> list[NDArray[np.float32]]:
    return [arrays[f"{name}.{field}"].astype(np.float32) for field in fields]


def _pack_networks(name: str, networks: Sequence[Network]) -> _Arrays:
    return _narrowed(name, Network._fields, list(zip(*networks, strict=True)))


def _unpack_networks(name: str, arrays: _Arrays) -> list[Network]:
    return [Network(*each) for each in zip(*_widened(name, Network._fields, arrays), strict=True)]


def _pack_layers(layers: Sequence[Layer]) -> _Arrays:
    """Quantises the layers to int8 with a scale for each row, which keeps the package small."""
    packed = {}
    for field, arrays in zip(Layer._fields, zip(*layers, strict=True), strict=True):
        stacked = np.array(arrays)
        scale = np.abs(stacked).max(axis=-1, keepdims=True) / 127
        packed[f"voice.{field}"] = np.round(stacked / scale).astype(np.int8)
        packed[f"voice.{field}.scale"] = scale
    return packed


def _unpack_layers(arrays: _Arrays) -> list[Layer]:
    stacked = [arrays[f"voice.{name}"] * arrays[f"voice.{name}.scale"] for name in Layer._fields]
    return [Layer(*each) for each in zip(*stacked, strict=True)]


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
