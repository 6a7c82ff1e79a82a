"""Texts as unit vectors, close where their meanings are close."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sync_hermes.core.progress import Progress, silent
from sync_hermes.language.model_files import ModelFiles, find_model, unreadable

DIMENSIONS = 384
MAX_TOKENS = 128

Vectors = NDArray[np.float32]

_MAX_CHARACTERS = MAX_TOKENS * 16  # The rest would be cut off after tokenizing anyway.
_CHUNK = 128


class Embedder:
    """Loads the model at first use. Safe to share between threads."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._loading = threading.Lock()
        self._embed_one: Callable[[str], Vectors] | None = None

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> Vectors:
        """One row for each text.

        Each text runs alone. The quantized network scales its activations over the whole batch,
        so in a batch a text's vector would depend on its neighbours.
        """
        vectors = np.empty((len(texts), DIMENSIONS), dtype=np.float32)
        if not texts:
            return vectors
        embed_one = self._model()
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            for start in range(0, len(texts), _CHUNK):
                chunk = texts[start : start + _CHUNK]
                vectors[start : start + len(chunk)] = list(pool.map(embed_one, chunk))
                progress("Reading texts", start + len(chunk), len(texts))
        return vectors

    def _model(self) -> Callable[[str], Vectors]:
        with self._loading:
            if self._embed_one is None:
                self._embed_one = _load(find_model(self._folder))
            return self._embed_one


def _load(files: ModelFiles) -> Callable[[str], Vectors]:
    # The official builds report to their maker unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        network = onnxruntime.InferenceSession(files.network, options, ["CPUExecutionProvider"])
    except Exception as error:  # Neither library has an error class of its own.
        raise unreadable(files, error) from error
    truncation = Truncation(MAX_TOKENS)

    def embed_one(text: str) -> Vectors:
        tokens = tokenizer.encode(text[:_MAX_CHARACTERS], padding=None, truncation=truncation)
        ids = np.array([tokens.ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean: Vectors = network.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    return embed_one
