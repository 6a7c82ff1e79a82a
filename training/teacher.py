"""Token vectors from MPNet, which is too large to ship, and is distilled into the value model.

The encoder is written out, so that NumPy is all it needs.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from sync_hermes.core.language.embedder import MAX_TOKENS
from sync_hermes.people.signals.text.models import Array
from sync_hermes.people.signals.text.voice import gelu

REPOSITORY = "sentence-transformers/all-mpnet-base-v2"
REVISION = "e8c3b32edf5434bc2275fc9bab85f82640a19130"

_LAYERS = 12
_HEADS = 12
_FIRST_POSITION = 2
_BATCH_TOKENS = 1024
# The layers that are read, each scaled to about the spread of MiniLM's numbers.
_SCALES = {7: 1.5, 11: 3.0}


class Teacher:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(_download("tokenizer.json")).compile()
        self._arrays = read_safetensors(_download("model.safetensors"))

    def token_vectors(self, texts: Sequence[str]) -> list[NDArray[np.float16]]:
        truncation = Truncation(MAX_TOKENS)
        ids = [
            self._tokenizer.encode(text, padding=None, truncation=truncation).ids for text in texts
        ]
        vectors = {}
        for rows in _batches([len(each) for each in ids]):
            encoded = self._encode(np.array([ids[row] for row in rows]))
            vectors.update(zip(rows, encoded.astype(np.float16), strict=True))
        return [vectors[row] for row in range(len(texts))]

    def _encode(self, ids: NDArray[np.int64]) -> Array:
        length = ids.shape[1]
        words = self._arrays["embeddings.word_embeddings.weight"][ids]
        places = self._arrays["embeddings.position_embeddings.weight"][_FIRST_POSITION:][:length]
        tokens = self._normalized("embeddings", words + places)
        nearness = self._arrays["encoder.relative_attention_bias.weight"][_distances(length)]
        read = []
        for layer in range(_LAYERS):
            tokens = self._layer(f"encoder.layer.{layer}", tokens, nearness.transpose(2, 0, 1))
            if layer in _SCALES:
                read.append(tokens * _SCALES[layer])
        return np.concatenate(read, axis=-1)

    def _layer(self, name: str, tokens: Array, nearness: Array) -> Array:
        queries, keys, values = (
            self._linear(f"{name}.attention.attn.{part}", tokens)
            .reshape(*tokens.shape[:2], _HEADS, -1)
            .swapaxes(1, 2)
            for part in "qkv"
        )
        interest = queries @ keys.swapaxes(2, 3) * keys.shape[-1] ** -0.5 + nearness
        shares = np.exp(interest - interest.max(axis=-1, keepdims=True))
        shares /= shares.sum(axis=-1, keepdims=True)
        heard = (shares @ values).swapaxes(1, 2).reshape(tokens.shape)
        heard = self._linear(f"{name}.attention.attn.o", heard)
        tokens = self._normalized(f"{name}.attention", tokens + heard)
        units = gelu(self._linear(f"{name}.intermediate.dense", tokens))
        output = self._linear(f"{name}.output.dense", units)
        return self._normalized(f"{name}.output", tokens + output)

    def _linear(self, name: str, tokens: Array) -> Array:
        # One product over all the texts is several times faster than one for each.
        rows = tokens.reshape(-1, tokens.shape[-1]) @ self._arrays[f"{name}.weight"].T
        rows += self._arrays[f"{name}.bias"]
        return rows.reshape(*tokens.shape[:2], -1)

    def _normalized(self, name: str, tokens: Array) -> Array:
        centred = tokens - tokens.mean(axis=-1, keepdims=True)
        centred /= np.sqrt(np.square(centred).mean(axis=-1, keepdims=True) + 1e-5)
        scale, shift = (self._arrays[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return centred * scale + shift


def _distances(length: int) -> NDArray[np.int64]:
    """Returns MPNet's relative position buckets: sixteen a side, exact up to eight apart."""
    ahead = np.arange(length) - np.arange(length)[:, None]
    apart = np.abs(ahead)
    far = 8 + (2 * np.log2(np.maximum(apart, 8) / 8)).astype(np.int64)
    return np.where(apart < 8, apart, np.minimum(far, 15)) + 16 * (ahead > 0)


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Yields batches of rows of equal length, which need no padding."""
    by_length = defaultdict(list)
    for row, length in enumerate(lengths):
        by_length[length].append(row)
    for length, rows in by_length.items():
        size = _BATCH_TOKENS // length
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


def _download(name: str) -> Path:
    return Path(hf_hub_download(REPOSITORY, name, revision=REVISION))


def read_safetensors(path: Path) -> dict[str, Array]:
    """The file is the length of a JSON index, the index, and then the arrays' bytes."""
    with path.open("rb") as file:
        index = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data = np.fromfile(file, dtype=np.uint8)
    return {
        name: data[slice(*entry["data_offsets"])].view(np.float32).reshape(entry["shape"])
        for name, entry in index.items()
        if entry.get("dtype") == "F32"
    }
