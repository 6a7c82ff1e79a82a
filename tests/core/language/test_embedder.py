import subprocess
import sys

EXITS_WHILE_IT_LOADS = """
import atexit, sys, threading, time
from sync_hermes.core.language import embedder

atexit.register(lambda: print(embedder._load.cache_info().currsize, "loaded"))
threading.Thread(target=embedder.Embedder().embed, args=[["Too risky."]], daemon=True).start()
while "onnxruntime" not in sys.modules:
    time.sleep(0.001)
"""


def test_an_exit_waits_for_a_model_that_is_loading_since_ending_it_would_abort():
    done = subprocess.run(
        [sys.executable, "-c", EXITS_WHILE_IT_LOADS], capture_output=True, text=True, timeout=240
    )

    assert (done.returncode, done.stdout) == (0, "1 loaded\n"), done.stderr
