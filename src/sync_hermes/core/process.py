"""Tunes the garbage collector, threads and allocator. Only for processes that we own."""

import gc
import os
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # From glibc's malloc.h.


def tune_process() -> None:
    """Call it before NumPy is imported."""
    # At the default of 700, collection takes two fifths of the time to rebuild many profiles.
    gc.set_threshold(50_000)
    # Our matrices are small. More threads only spin, and take the cores from other calls.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def reuse_freed_memory() -> None:
    """Limits glibc to one heap. By default each thread of a server keeps its own, at peak size."""
    import ctypes

    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 4 << 20)  # A larger block goes back to the system when freed.
        mallopt(_M_TRIM_THRESHOLD, 8 << 20)
