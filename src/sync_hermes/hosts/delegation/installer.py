"""Installs, verifies and rolls back the worker. It is sent whole to the remote's Python each time,
so it imports nothing of ours, and trusts nothing that is installed there.

    ROOT/releases/ID/     side by side, never changed
    ROOT/current          a link, switched by one rename
    ROOT/previous         where a rollback goes
    ROOT/unfinished       how things stood, for as long as a change is under way
"""

import fcntl
import hashlib
import json
import os
import pwd
import re
import shutil
import socket
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

LISTING = "listing.json"
LINKS = ("previous", "current")


class Refusal(Exception):
    pass


def main(order: "dict[str, Any]") -> None:
    identity = {"host": socket.gethostname(), "user": pwd.getpwuid(os.getuid()).pw_name}
    os.umask(0o077)
    try:
        if tuple(sys.version_info) < (3, 11):
            raise Refusal("The worker needs Python 3.11. Name one with `remote set --python`.")
        if any(order["expect"][part] not in (None, it) for part, it in identity.items()):
            raise Refusal("This is not the host and user that were expected.")
        reply = getattr(Root(Path.home() / Path(order["root"]).expanduser()), order["action"])(
            order
        )
    except (Refusal, OSError, subprocess.SubprocessError) as error:
        reply = {"error": str(error), "error_status": 409}
    print(order["reply"] + json.dumps({**reply, **identity}))


class Root:
    def __init__(self, path: Path) -> None:
        self.path, self.releases = path, path / "releases"
        self._journal = path / "unfinished"

    def inspect(self, order: "dict[str, Any]") -> "dict[str, Any]":
        """Reports the state and its faults, and changes nothing."""
        state = self._state()
        return {"state": state, "faults": self._faults(), "policy": self._policy(state["current"])}

    def install(self, order: "dict[str, Any]") -> "dict[str, Any]":
        before, new = self._begin(order), order["release"]
        try:
            self.releases.mkdir(parents=True, exist_ok=True)
            self._note(before)
            if faults_in(self.releases / new):
                self._stage(new, order["files"], order["listing"])
            self._try(self.releases / new, order["envelope"])
            if before["current"] not in (None, new):
                self._link("previous", before["current"])
            self._link("current", new)
            self._try(self.path / "current", order["envelope"])
            self._journal.unlink()
        except BaseException:
            self._restore(before)
            raise
        shutil.rmtree(self.releases / ".spoilt", ignore_errors=True)
        return self.inspect(order)

    def rollback(self, order: "dict[str, Any]") -> "dict[str, Any]":
        before = self._begin(order)
        if faults := faults_in(self.releases / before["previous"]):
            raise Refusal(f"The previous release is not as it was installed. {faults[0]}")
        try:
            self._note(before)
            self._link("previous", before["current"])
            self._link("current", before["previous"])
            self._journal.unlink()
        except BaseException:
            self._restore(before)
            raise
        return self.inspect(order)

    def undo(self, order: "dict[str, Any]") -> "dict[str, Any]":
        """Restores the state from before a change that gave no reply, however far it got."""
        self._lock()
        if self._state()["current"] not in (order["before"]["current"], order["release"]):
            raise Refusal("Someone else has changed the worker meanwhile.")
        self._restore(order["before"])
        return {}

    def _begin(self, order: "dict[str, Any]") -> "dict[str, Any]":
        self._lock()
        if self._journal.exists():
            self._restore(self._state())
        if self._state() != order["before"]:
            raise Refusal("The worker has changed since the plan. Plan again.")
        return dict(order["before"])

    def _lock(self) -> None:
        """Locks the user's home folder, to leave no lock file, and checks the links are ours."""
        fcntl.flock(os.open(Path.home(), os.O_RDONLY), fcntl.LOCK_EX)
        for link in (self.path / name for name in LINKS):
            is_ours = link.is_symlink() and re.fullmatch(
                "releases/[0-9a-f]{64}", str(link.readlink())
            )
            if os.path.lexists(link) and not is_ours:  # A rollback could not restore it.
                raise Refusal(
                    f"{link} is not the worker's. Move it, or give another --worker-path."
                )

    def _state(self) -> "dict[str, Any]":
        """Returns the installed state. If a change is unfinished, returns the state before it."""
        if self._journal.exists():
            return dict(json.loads(self._journal.read_bytes()))
        links = {name: self.path / name for name in LINKS}
        folders = (self.releases, *self.releases.parents)
        return {
            **{name: it.readlink().name if it.is_symlink() else None for name, it in links.items()},
            "releases": sorted(
                {one.name for one in self.releases.glob("*")} - {".staged", ".spoilt"}
            ),
            "absent": [str(folder) for folder in folders if not folder.exists()],
        }

    def _note(self, before: "dict[str, Any]") -> None:
        _write(self.path / ".next", json.dumps(before), 0o600)
        (self.path / ".next").replace(self._journal)

    def _stage(self, release: str, files: "dict[str, str]", listing: str) -> None:
        staged, modes = self.releases / ".staged", json.loads(listing)
        for name, text in {**files, LISTING: listing}.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            _write(staged / name, text, modes[name][1] if name in modes else 0o400)
        if (self.releases / release).exists():  # It was tampered with.
            _remove(self.releases / ".spoilt")
            (self.releases / ".spoilt").mkdir()
            (self.releases / release).rename(self.releases / ".spoilt" / release)
        staged.rename(self.releases / release)

    def _try(self, release: Path, envelope: str) -> None:
        if faults := faults_in(release.resolve()):
            raise Refusal(f"The release did not arrive whole. {faults[0]}")
        started = [sys.executable, "-I", str(release / "worker")]
        tried = subprocess.run(started, input=envelope, capture_output=True, text=True, timeout=60)
        if tried.returncode or release.resolve().name not in tried.stdout:
            raise Refusal(f"The new worker does not start. {tried.stderr.strip()[-200:]}")

    def _link(self, name: str, release: "str | None") -> None:
        link, draft = self.path / name, self.path / ".next"
        _remove(draft)
        if release is None:
            _remove(link)
        elif not link.is_symlink() or link.readlink().name != release:
            draft.symlink_to(Path("releases", release))
            draft.replace(link)

    def _restore(self, before: "dict[str, Any]") -> None:
        """Restores the state `before`. Safe to interrupt and rerun, since the journal goes last."""
        for name in LINKS:
            self._link(name, before[name])
        for spoilt in self.releases.glob(".spoilt/*"):
            _remove(self.releases / spoilt.name)
            spoilt.rename(self.releases / spoilt.name)
        for path in list(self.releases.glob("*")):
            if path.name not in before["releases"]:
                _remove(path)
        _remove(self._journal)
        for folder in before["absent"]:
            with suppress(OSError):  # It was never created, or is not empty.
                Path(folder).rmdir()

    def _faults(self) -> "list[str]":
        current = self.path / "current"
        if not current.is_symlink():
            return ["No worker is installed."]
        faults = ["A change was interrupted, and the next undoes it."] * self._journal.exists()
        if current.resolve().parent != self.releases.resolve():
            return [*faults, "`current` leads out of the releases."]
        for folder in (self.path, self.releases):
            faults += _open_to_others(folder, folder.name)
        for path in self.path.iterdir():
            if path.name not in (*LINKS, "releases", "state", self._journal.name):
                faults.append(f"{path.name} is not the worker's.")
        # No deeper, since runs keep their own files there.
        kept = (path for depth in (1, 2, 3) for path in self.path.glob("state" + "/*" * depth))
        for path in (*kept, *self.releases.iterdir()):
            if path.is_file() and path.stat().st_mode & 0o111:
                faults.append(f"{path.relative_to(self.path)} is executable, and not listed.")
        for release in sorted(path for path in self.releases.iterdir() if path.is_dir()):
            faults += [f"{release.name[:12]}: {fault}" for fault in faults_in(release)]
        return faults + ["`current` leads nowhere."] * (not current.exists())

    def _policy(self, release: "str | None") -> Any:
        with suppress(OSError, TypeError, ValueError):
            return json.loads((self.releases / str(release) / "policy.json").read_bytes())
        return None


def faults_in(release: Path) -> "list[str]":
    """Compares a release's files and modes with its listing.

    Any unlisted file is a fault, since Python would run it even without an execute bit.
    """
    listing = release / LISTING
    if release.is_symlink() or not listing.is_file() or _digest(listing) != release.name:
        return ["Its listing is missing or altered."]
    listed = {**json.loads(listing.read_bytes()), LISTING: [release.name, 0o400]}
    faults = _open_to_others(release, "Its folder")
    for path in sorted(release.rglob("*")):
        name, mode = path.relative_to(release).as_posix(), path.lstat().st_mode
        if stat.S_ISDIR(mode):
            faults += _open_to_others(path, name)
        elif name not in listed:
            faults.append(f"{name} is {'executable, and ' if mode & 0o111 else ''}not listed.")
        elif not stat.S_ISREG(mode) or _digest(path) != listed[name][0]:
            faults.append(f"{name} has other bytes.")
        elif stat.S_IMODE(mode) != listed[name][1]:
            faults.append(f"{name} has the mode {stat.S_IMODE(mode):o}.")
    return faults + [f"{name} is missing." for name in listed if not (release / name).is_file()]


def _open_to_others(folder: Path, name: str) -> "list[str]":
    found = folder.stat()
    is_open = found.st_mode & 0o022 or found.st_uid != os.getuid()
    return [f"{name} can be written by another user."] if is_open else []


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _write(path: Path, text: str, mode: int) -> None:
    with path.open("wb") as file:
        file.write(text.encode())
        file.flush()
        os.fchmod(file.fileno(), mode)
        os.fsync(file.fileno())


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        with suppress(FileNotFoundError):
            path.unlink()
