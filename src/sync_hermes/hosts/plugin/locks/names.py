"""The names that locks protect: a locked skill's folder's, and the one that it declares."""

from contextlib import suppress

from . import files as rules
from .files import MAIN, Files
from .local_copy import DamagedError, LocalCopy


class Names:
    def __init__(self, copy: LocalCopy) -> None:
        self._copy = copy
        self._declared: dict[str, str | None] = {}  # By mark, since every tool call asks.

    def locked(self) -> dict[str, str]:
        """Each with its skill's key."""
        locked = {key: entry for key, entry in self._copy.entries.items() if entry.locked}
        declared = {self._own(entry.manifest.get(MAIN)): key for key, entry in locked.items()}
        return {name: key for name, key in declared.items() if name} | {key: key for key in locked}

    def taken_by(self, key: str, files: Files) -> set[str]:
        """The locked names that a skill would gain with these files."""
        taken = rules.claims(key, files) & self.locked().keys()
        if taken and (entry := self._copy.entries.get(key)):
            taken -= rules.claims(key, self._copy.files(entry.manifest))
        return taken

    def _own(self, mark: str | None) -> str | None:
        if mark and mark not in self._declared:
            with suppress(DamagedError):
                self._declared[mark] = rules.own_name(self._copy.files({MAIN: mark})[MAIN].content)
        return self._declared.get(mark or "")
