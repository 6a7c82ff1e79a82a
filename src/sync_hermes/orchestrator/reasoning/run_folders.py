"""A folder for each run, locked while the run lives, so that replicas can share a home."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def run_folder(runs: Path) -> Iterator[Path]:
    sweep(runs)
    runs.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as stack:
        with _locked(runs, wait=True):  # Or a sweep could take the folder before its lock.
            folder = Path(tempfile.mkdtemp(prefix="run-", dir=runs))
            stack.enter_context(_locked(folder, wait=True))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def sweep(runs: Path) -> None:
    """Removes what killed orchestrators left. Their locks went with them."""
    with suppress(OSError), _locked(runs, wait=True):
        for folder in runs.glob("run-*"):
            with suppress(OSError), _locked(folder, wait=False):
                shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path, *, wait: bool) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        import fcntl  # Windows has none, and can still serve the ten skills.

        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)
