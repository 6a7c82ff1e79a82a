"""Runs the command in a fork of a process that has done its imports, and nothing else.

The imports are most of a short command's time. It still has its own process, environment, streams
and exit code, and shares nothing with the test.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from pathlib import Path

# Not the hub's client or ONNX Runtime, which read the environment as they load.
_IMPORTED = [
    "sync_hermes.surfaces.cli.main",
    "sync_hermes.app.service",
    "sync_hermes.api.http",
    "alembic.command",
    "httpcore2",
    "rich.progress",
    "rich.table",
    "sqlalchemy.dialects.postgresql.psycopg",
    "sqlalchemy.dialects.sqlite.pysqlite",
    "psycopg",
]

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(_IMPORTED)
# A start polls every child, and of two threads that read one exit code, the later reads 255.
_polling = threading.Lock()


def _read_at_start(env):
    return {k: v for k, v in env.items() if k.startswith(("PYTHON", "LANG", "LC_", "TZ"))}


_AT_START = _read_at_start(os.environ)


def can_fork(env, options):
    """Whether a fork would behave as a new interpreter does."""
    return options.keys() <= {"input", "cwd"} and _read_at_start(env) == _AT_START


@contextmanager
def forked(work, *arguments):
    """Gives a function that kills it with SIGKILL, as the end of the block does."""
    with _polling:
        process = _forks.Process(target=work, args=arguments)
        process.start()

    def kill():
        with _polling:
            process.kill()
            process.join()

    try:
        yield kill
    finally:
        kill()


def run_forked(arguments, env, timeout, input="", cwd=None):
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        reading, writing = _forks.Pipe(duplex=False)
        given = arguments, env, cwd or Path.cwd(), reading, outputs
        with reading, _polling:
            process = _forks.Process(target=_run, args=given)
            process.start()
        with (
            writing,
            suppress(BrokenPipeError),
            open(writing.fileno(), "wb", closefd=False) as pipe,
        ):
            pipe.write((input or "").encode())
        if not wait([process.sentinel], timeout):
            process.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        with _polling:
            process.join()
        printed = (path.read_text("utf-8") for path in outputs)
        return subprocess.CompletedProcess(arguments, process.exitcode, *printed)


def _run(arguments, env, cwd, reading, outputs):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    os.dup2(reading.fileno(), 0)
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    sys.stdin = os.fdopen(0, encoding="utf-8", errors=sys.stdout.errors, closefd=False)
    sys.argv[1:] = arguments
    runpy.run_module("sync_hermes", run_name="__main__", alter_sys=True)
