"""Applies the roster and its manifest to a home, or reports where the home differs."""

import os
import shutil
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path

from sync_hermes.api.client import Client
from sync_hermes.api.fleet.rollouts import GET_MANIFEST, ManifestInFull
from sync_hermes.api.fleet.work import GET_ASSIGNMENT, Assignment
from sync_hermes.api.skills import LIST_SKILLS
from sync_hermes.core.clock import system_clock
from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.files import read_text, replace_file
from sync_hermes.core.ids import sha256_of_json
from sync_hermes.core.text import listed
from sync_hermes.hosts.fleet_executor.home import AgentHome
from sync_hermes.hosts.rules import applying, checking, sealing
from sync_hermes.hosts.skill import locked_in
from sync_hermes.standalone.rules_plugin.places import Places
from sync_hermes.standalone.runner.interpreter import version_of
from sync_hermes.standalone.shared.skills.files import folded
from sync_hermes.standalone.shared.skills.scanning import Scanner
from sync_hermes.standalone.shared.skills.writing import write_skill
from sync_hermes.work.fleet.pins import files_of, pins_of


@dataclass
class Runtime:
    client: Client
    assignment: Assignment
    manifest: ManifestInFull | None
    locked_skills: list[str] = field(default_factory=list)  # Locked, and unlike the manifest.

    @classmethod
    def fetch(cls, client: Client, team: str) -> "Runtime":
        assignment = client.call(GET_ASSIGNMENT, team=team)
        wanted = assignment.manifest
        manifest = client.call(GET_MANIFEST, team=team, sha256=wanted) if wanted else None
        return cls(client, assignment, manifest)

    @property
    def home(self) -> AgentHome:
        return AgentHome.of(self.assignment)

    @property
    def model(self) -> str | None:
        endpoint, pinned = self.assignment.endpoint, self.manifest and self.manifest.pins.model
        return (self.assignment.agent.model or pinned or endpoint.model) if endpoint else None

    @property
    def runs_hermes(self) -> bool:
        return any(harness.command is None for harness in self.assignment.harnesses.values())

    @cached_property
    def hermes(self) -> tuple[Path, str]:
        """Picks an installed Hermes, and returns its launcher and version. Installs nothing."""
        wanted, found = self.manifest and self.manifest.pins.hermes_version, []
        path = f"{os.environ.get('PATH', os.defpath)}{os.pathsep}{Path.home() / '.local/bin'}"
        for named in self.assignment.machine.hermes:
            launcher = shutil.which(Path(named).expanduser(), path=path)
            if launcher and (version := version_of(Path(launcher))):
                if wanted in (None, version):
                    return Path(launcher), version
                found.append(version)
        raise NotFound(
            f"This machine has {listed(found) if found else 'no Hermes'}, and needs "
            f"{wanted or 'one'}. Install it, and list its launcher in the roster's `hermes`."
        )

    def reconcile(self, *, write: bool = True) -> list[str]:
        """Applies the roster and the manifest, and returns the paths that differed."""
        if manifest := self.manifest:
            pins = pins_of(manifest, manifest.pins.hermes_version, manifest.pins.model)
            if sha256_of_json(pins.model_dump()) != self.assignment.manifest:
                raise Conflict("The manifest's files are not those that its hash pins.")
        if write:
            self.home.take(self.assignment)
        differed = self.home.derive(self.assignment, self.model, write=write)
        return differed + self._skills(write) + self._rules(write)

    def _skills(self, write: bool) -> list[str]:
        folder, pinned = self.home.folder / "skills", self.manifest.skills if self.manifest else {}
        names = sorted({*pinned, *self.home.recorded().get("skills", ())})
        hashes, scanner = self.manifest.pins.skills if self.manifest else {}, Scanner(folder)

        def held(name: str) -> str | None:
            return (
                sha256_of_json(scanner.folder(name, {}).manifest)
                if (folder / name).exists()
                else None
            )

        stale = [name for name in names if held(name) != hashes.get(name)]
        locked = self._locked(folder) if stale else set()
        self.locked_skills = [name for name in stale if folded(name) in locked]
        if write:
            self.home.record(skills=names)  # Record first, so a crash leaves none untracked.
            for name in (name for name in stale if name not in self.locked_skills):
                _remove(folder / name)
                if name in pinned:
                    write_skill(folder / name, {}, files_of(name, pinned[name]), {})
            self.home.record(skills=sorted({*pinned, *self.locked_skills}))
        return [f"skills/{name}" for name in stale]

    def _locked(self, folder: Path) -> set[str]:
        names = locked_in(folder)
        for offset in count(0, 1_000):
            page = self.client.call(LIST_SKILLS, limit=1_000, offset=offset)
            names |= {skill.name for skill in page.skills if skill.locked}
            if offset + 1_000 >= page.total:
                break
        return set(map(folded, names))

    def _rules(self, write: bool) -> list[str]:
        """Applies the manifest's rules. Sealing is safe, since both files come from an admin."""
        places, text = Places(self.home.folder), self.manifest and self.manifest.rules
        if not text:
            if (were_ours := bool(self.home.recorded().get("rules"))) and write:
                applying.remove(places)
                for path in (places.rules, places.seal):
                    path.unlink(missing_ok=True)
                self.home.record(rules=False)
            return [places.rules.name] * were_ours
        if read_text(places.rules) == text and not any(
            one.status is checking.Status.DRIFTED for one in checking.check(places)
        ):
            return []
        if write:
            self.home.record(rules=True)
            replace_file(places.rules, text)
            applying.apply(places)
            sealing.seal(places, system_clock())
        return [places.rules.name]


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
