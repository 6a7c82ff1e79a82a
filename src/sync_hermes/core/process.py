"""Settings of the whole process, for one that is ours."""

import gc
import os


def tune_process() -> None:
    """Call it before NumPy is imported."""
    # At the default, 700, two fifths of rebuilding many profiles goes on looking for cycles.
    gc.set_threshold(50_000)
    # Our matrices are small. More threads only spin, and take the cores from other calls.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
