"""Run by `peers.py` in mem0's own environment. Prints a median read time for each input line."""

import os
import statistics
import sys
import time

ITEMS = 200


def main() -> None:
    folder = sys.argv[1]
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder, OPENAI_API_KEY="unused")
    from mem0 import Memory
    from mem0.embeddings.mock import MockEmbeddings

    store = {"path": f"{folder}/vectors", "embedding_model_dims": 10}
    memory = Memory.from_config({"vector_store": {"provider": "qdrant", "config": store}})
    memory.embedding_model = MockEmbeddings()  # Listing uses no vector, and no model is called.
    # Its keyword encoder would be downloaded, and listing does not use that either.
    memory.vector_store._get_bm25_encoder = lambda: None
    for number in range(ITEMS):
        memory.add(f"Chose to wait on question {number}: too risky.", user_id="me", infer=False)

    def read() -> float:
        started = time.perf_counter()
        found = memory.get_all(filters={"user_id": "me"}, top_k=ITEMS)
        assert len(found["results"]) == ITEMS
        return time.perf_counter() - started

    for _ in sys.stdin:
        print(statistics.median(read() for _ in range(200)), flush=True)


if __name__ == "__main__":
    main()
