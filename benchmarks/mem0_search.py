"""Run by `precedent_speed.py` in mem0's environment. Prints a median time for each input line."""

import json
import os
import statistics
import sys
import time
from pathlib import Path

import numpy as np


class QuantizedMiniLm:
    """Our own network, which is quicker than any that mem0 offers."""

    def __init__(self, tokenizer: str, network: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._network = onnxruntime.InferenceSession(network, options)
        self._tokenizer = Tokenizer.from_file(tokenizer)

    def embed(self, text: str, *_: object) -> list[float]:
        tokens = self._tokenizer.encode(text)
        ids = np.array([tokens.ids[: sum(tokens.attention_mask)]])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return self._network.run(None, inputs)[0][0].mean(axis=0).tolist()


def main() -> None:
    folder = sys.argv[1]
    job = json.loads(Path(folder, "job.json").read_text("utf-8"))
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder, OPENAI_API_KEY="unused")
    from mem0 import Memory

    store = {"path": f"{folder}/vectors", "embedding_model_dims": 384}
    model = {"model": "sentence-transformers/all-MiniLM-L6-v2"}
    memory = Memory.from_config(
        {
            "vector_store": {"provider": "qdrant", "config": store},
            "embedder": {"provider": "huggingface", "config": model},
        }
    )
    # This gives mem0 less work than its default.
    memory.vector_store._get_bm25_encoder = lambda: None
    for item in job["items"]:
        memory.add(item, user_id="me", infer=False)
    embedders = {"own": memory.embedding_model, "ours": QuantizedMiniLm(*job["model"])}

    def search(message: str) -> float:
        started = time.perf_counter()
        found = memory.search(message, filters={"user_id": "me"}, top_k=5)
        assert found["results"]
        return time.perf_counter() - started

    for line in sys.stdin:
        memory.embedding_model = embedders[line.strip()]
        print(statistics.median(map(search, job["messages"])), flush=True)


if __name__ == "__main__":
    main()
