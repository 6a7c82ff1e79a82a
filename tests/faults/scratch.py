"""A disk that can be filled, and a PostgreSQL that can be stopped. Both are the test's own."""

import errno
import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.needs import missing
from tests.support.processes import children_of


class Disk:
    """A small tmpfs. Where none can be mounted, a limit on the size of files stands in."""

    def __init__(self, path, is_mounted):
        self.path, self.is_mounted = path, is_mounted

    def full(self, writers, user=None):
        """`writers` gives the ids of the processes that write to it, as that user."""
        return self._filled() if self.is_mounted else _limited(writers, user)

    @contextmanager
    def _filled(self):
        ballast = self.path / "ballast"
        with ballast.open("wb", buffering=0) as file:
            try:
                while True:
                    file.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
        try:
            yield
        finally:
            ballast.unlink()


@contextmanager
def _limited(pids, user):
    def limit(size):
        for pid in pids():  # One may have ended by now.
            subprocess.run(["prlimit", f"--pid={pid}", f"--fsize={size}:"], user=user, cwd="/")

    limit(1)
    try:
        yield
    finally:
        limit("unlimited")


@contextmanager
def small_disk():
    with TemporaryDirectory(prefix="sync-disk-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", folder]
        is_mounted = subprocess.run(mount, capture_output=True).returncode == 0
        print("The disk is", "a tmpfs." if is_mounted else "a limit on the size of files.")
        try:
            Path(folder).chmod(0o755)
            yield Disk(Path(folder), is_mounted)
        finally:
            if is_mounted:
                subprocess.run(["umount", "--lazy", folder], check=True)


class PostgreSQL:
    """With its defaults for durability. It listens only on a socket in its folder."""

    def __init__(self, folder):
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
        self._bin = Path(found[-1] or missing("PostgreSQL's initdb")).parent
        self._folder, self._data = folder, folder / "data"
        self.user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        self.url = f"postgresql://sync@/postgres?host={folder}&port=5432"
        folder.mkdir(mode=0o700)
        if self.user:
            shutil.chown(folder, self.user)
        self._run("initdb", "--username=sync", "--auth=trust", "--no-sync", "--encoding=UTF8")

    def start(self):
        options = f"-c listen_addresses= -k {self._folder} -p 5432 -c shared_buffers=16MB"
        self._run("pg_ctl", "start", "--log", os.devnull, "-o", options)

    def stop(self, mode):
        """`immediate` writes no checkpoint, so the next start is one after a crash."""
        self._run("pg_ctl", "stop", "--mode", mode, check=False)

    def pids(self):
        with suppress(FileNotFoundError):
            first = int((self._data / "postmaster.pid").read_text().split()[0])
            return [first, *children_of(first)]
        return []

    def _run(self, program, *arguments, check=True):
        command = [self._bin / program, "-D", self._data, *arguments]
        done = subprocess.run(command, user=self.user, cwd="/", capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr


@contextmanager
def own_postgresql(folder):
    postgresql = PostgreSQL(folder)
    try:
        postgresql.start()
        yield postgresql
    finally:
        postgresql.stop("immediate")
