"""The seal: the digests of SOUL.md and of the rules, as their owner last accepted them."""

import hashlib
import json
import shlex
from pathlib import Path
from typing import NamedTuple

from .places import Places

INSIDE = "SYNC_RULES_INSIDE"  # Holds the home's path in every process that the agent starts.

_ABSENT = "absent"


class Seal(NamedTuple):
    soul: str
    rules: str

    @classmethod
    def of(cls, places: Places) -> "Seal":
        """Computes the seal of the files as they are now."""
        return cls(digest_of(places.soul), digest_of(places.rules))

    @classmethod
    def read(cls, places: Places) -> "Seal | None":
        """Returns the stored seal, or None. An unreadable seal matches nothing."""
        try:
            written = json.loads(places.seal.read_bytes())
            return cls(written["SOUL.md"], written["rules.yaml"])
        except FileNotFoundError:
            return None
        except (OSError, KeyError, TypeError, ValueError):
            return cls("", "")

    @property
    def identity_hash(self) -> str:
        return hashlib.sha256(f"{self.soul}\n{self.rules}".encode()).hexdigest()

    def changed_in(self, places: Places) -> list[Path]:
        files = (places.soul, places.rules)
        return [path for path, was in zip(files, self, strict=True) if digest_of(path) != was]


def digest_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return _ABSENT


def fault_in(places: Places, was_sealed: bool) -> str | None:
    """Returns how the seal is broken and how to fix it. None if intact or never sealed."""
    if seal := Seal.read(places):
        changed = [path.name for path in seal.changed_in(places)]
        cause = changed and f"{' and '.join(changed)} changed since the seal."
    else:
        cause = f"The seal, {places.seal.name}, is gone." if was_sealed else ""
    if not cause:
        return None
    home = f"--home {shlex.quote(str(places.home))}"
    return (
        f"{cause} In a terminal of your own, review the change with `sync-hermes rules diff "
        f"{home}`. If it is yours, accept it with `sync-hermes rules seal {home}`."
    )
