"""Collects everything that is discovered about one working folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .commands import Command, commands_from
from .conventions import conventions_for
from .disk import MOST_BYTES, Disk
from .layout import File, Role, files_of, root_of
from .manifests import dependencies_in, type_of
from .scripts import scripts_in
from .texts import Text, fitted, screened

_MOST_BYTES_OF_A_MANIFEST = 4 * MOST_BYTES
# Limits in characters: for one file, and for all files of the kind.
_CONVENTIONS = 20_000, 32_000
_INSTRUCTIONS = 12_000, 16_000
_DOCUMENTS = 3_000, 9_000


class Scope(NamedTuple):
    folder: Path  # With links resolved.
    depth: int
    most_files: int
    personal: bool  # Whether the user's own conventions may be shown.


@dataclass(eq=False)
class Survey:
    folder: Path
    root: Path | None  # None in a folder that is no project, such as the user's home.
    disk: Disk
    conventions: list[Text] = field(default_factory=list)
    commands: dict[str, Command] = field(default_factory=dict)
    files: list[File] = field(default_factory=list)
    instructions: list[Text] = field(default_factory=list)  # AGENTS.md and .cursorrules.
    documents: list[Text] = field(default_factory=list)
    scripts: dict[Path, dict[str, str]] = field(default_factory=dict)
    dependencies: dict[Path, dict[str, list[str]]] = field(default_factory=dict)

    @property
    def types(self) -> list[str]:
        """The project types of the nearest folder with a manifest, or else those of subfolders."""
        manifests = [file for file in self.files if file.role is Role.MANIFEST]
        if manifests and manifests[0].applies:
            manifests = [one for one in manifests if one.path.parent == manifests[0].path.parent]
        return list(dict.fromkeys(filter(None, (type_of(file.path) for file in manifests))))


def survey(scope: Scope) -> Survey:
    disk = Disk()
    found = Survey(scope.folder, root_of(scope.folder, disk), disk)
    conventions = conventions_for(scope.folder, found.root, scope.personal, disk)
    if found.root:
        read = {text.path.resolve() for text in conventions}
        for file in files_of(scope.folder, found.root, scope.depth, disk):
            if len(found.files) == scope.most_files:
                break
            _take(file, found, found.root, read)
    near = [one for one in found.scripts.items() if scope.folder.is_relative_to(one[0].parent)]
    found.commands = commands_from([*reversed(found.instructions), *conventions], near)
    # The most specific file has priority, so it is the last to be cut.
    found.conventions = fitted(conventions[::-1], *_CONVENTIONS)[::-1]
    found.instructions = fitted(found.instructions, *_INSTRUCTIONS)[::-1]
    found.documents = fitted(found.documents, *_DOCUMENTS)
    return found


def _take(file: File, found: Survey, root: Path, read: set[Path]) -> None:
    path, disk = file.path, found.disk
    is_parsed = file.role in (Role.MANIFEST, Role.SCRIPTS)
    written = disk.text(path, root, _MOST_BYTES_OF_A_MANIFEST if is_parsed else MOST_BYTES)
    if path in disk.left_out:
        return
    if is_parsed:
        _parse(path, written, found, root)
    # A subfolder's README and instructions are only listed, until the agent works there.
    elif (file.applies or file.role is Role.ARCHITECTURE) and path.resolve() not in read:
        read.add(path.resolve())
        is_document = file.role is not Role.INSTRUCTIONS
        if text := screened(path, written, disk.left_out, _DOCUMENTS[0] if is_document else 0):
            (found.documents if is_document else found.instructions).append(text)
    found.files.append(file)


def _parse(path: Path, written: str, found: Survey, root: Path) -> None:
    try:
        if dependencies := dependencies_in(path, written):
            found.dependencies[path] = dependencies
        if scripts := scripts_in(path, written, root, found.disk):
            found.scripts[path] = scripts
    except ValueError:
        found.disk.left_out[path] = "it is malformed, or too large to parse"
