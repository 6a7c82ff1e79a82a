"""Embeds texts as unit vectors, which are close where the texts' meanings are close."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sync_hermes.core.language.model_files import ModelFiles, find_model, unreadable
from sync_hermes.core.progress import Progress, silent

DIMENSIONS = 384
MAX_TOKENS = 128
READING = "Reading texts"  # The name of the progress stage.

Vectors = NDArray[np.float32]

_MAX_CHARACTERS = MAX_TOKENS * 16  # The rest would be cut off after tokenizing anyway.
_CHUNK = 128

# In the last layer, a token's vector mostly reflects the subject of its whole sentence. In the
# fourth of the six layers it still reflects its own phrase, so both are returned.
_LAYERS = ("/encoder/layer.3/output/LayerNorm/Add_1_output_0", "last_hidden_state")


class Embedder:
    """Loads the model at first use. Safe to share between threads."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._loading = threading.Lock()
        self._embed_one: Callable[[str], Vectors] | None = None

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> Vectors:
        """Returns one unit vector for each text, as the rows of a matrix."""
        vectors = np.empty((len(texts), DIMENSIONS), dtype=np.float32)
        for row, tokens in enumerate(self.token_vectors(texts, progress)):
            vectors[row] = pooled(tokens)
        return vectors

    def token_vectors(self, texts: Sequence[str], progress: Progress = silent) -> Iterator[Vectors]:
        """Yields a matrix for each text, with a row for each token: an inner layer, then the last.

        Texts are not batched. The quantized network scales its activations over a whole batch, so a
        text's vectors would depend on the other texts in it.
        """
        # As for a chat message. Starting a thread would add a tenth to the time.
        if len(texts) == 1:
            yield self._model(progress)(texts[0])
            return
        for start in range(0, len(texts), _CHUNK):
            with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
                chunk = list(pool.map(self._model(progress), texts[start : start + _CHUNK]))
            progress(READING, start + len(chunk), len(texts))
            yield from chunk

    def _model(self, progress: Progress) -> Callable[[str], Vectors]:
        with self._loading:
            if self._embed_one is None:
                files = find_model(self._folder, progress)
                # Load in a pool's thread, which Python waits for at exit. Our caller may be a
                # daemon thread, and ending one inside native code aborts the process.
                with ThreadPoolExecutor(1) as pool:
                    self._embed_one = pool.submit(_load, files).result()
            return self._embed_one


def pooled(tokens: Vectors) -> Vectors:
    """A text's unit vector, from those of its tokens."""
    mean: Vectors = tokens[:, -DIMENSIONS:].mean(axis=0)
    return mean / np.linalg.norm(mean)


@cache  # Embedders of one process share the network, which is slow to load and large.
def _load(files: ModelFiles) -> Callable[[str], Vectors]:
    # The official builds send telemetry unless this is set before they are imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        model = files.network.read_bytes() + _extra_output(_LAYERS[0])
        network = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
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
        return np.hstack([layer[0] for layer in network.run(_LAYERS, inputs)])

    return embed_one


def _extra_output(name: str) -> bytes:
    """Bytes that, appended to an ONNX file, make it return an inner value too.

    Protocol buffers merge when they are concatenated, so this needs no ONNX library.
    """
    message = name.encode()
    for field in (1, 12, 7):  # ValueInfoProto.name, GraphProto.output, ModelProto.graph.
        message = bytes([field << 3 | 2, len(message)]) + message
    return message
