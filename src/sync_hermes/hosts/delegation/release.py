"""A release of the worker: some of this package's own files, and one remote's policy."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import sync_hermes
from sync_hermes.standalone.contracts.modes import sha256_of
from sync_hermes.standalone.contracts.policy import Policy

_CARRIED = (
    *(f"core/{module}.py" for module in ("errors", "files", "text")),
    *(f"standalone/{package}/**/*.py" for package in ("contracts", "runner", "shared", "worker")),
)
_ENTRY = """\
#!/usr/bin/env python3
import sys
from pathlib import Path

sys.dont_write_bytecode = True  # A release holds what is listed, and nothing else.
release = Path(__file__).resolve().parent
sys.path.insert(0, str(release))

from sync_hermes.standalone.worker.main import main

main(release)
"""


@dataclass(frozen=True)
class Release:
    files: dict[str, str]

    @classmethod
    def of(cls, policy: Policy) -> Self:
        package = Path(sync_hermes.__file__).parent
        files = {"worker": _ENTRY, "policy.json": policy.text}
        for path in (found for pattern in _CARRIED for found in package.glob(pattern)):
            name = path.relative_to(package.parent)
            files[name.as_posix()] = path.read_text("utf-8")
            for folder in name.parents[:-1]:
                files.setdefault((folder / "__init__.py").as_posix(), "")
        return cls(dict(sorted(files.items())))

    @property
    def listing(self) -> str:
        """Each file's hash and mode. The release id is this text's hash, so an edit shows."""
        listed = {
            name: [sha256_of(text), 0o500 if name == "worker" else 0o400]
            for name, text in self.files.items()
        }
        return json.dumps(listed, indent=0)

    @property
    def id(self) -> str:
        return sha256_of(self.listing)
