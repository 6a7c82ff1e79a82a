"""Stops a tool call that would change a locked skill, and files the change as a proposal."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath

from ...shared.skills import files as rules
from ...shared.skills.files import MAIN, File, Files, folded
from .edits import Edit, UnfitError
from .tracker import SkillTracker


class Gate:
    """The caller must hold `LocalCopy.opened()`."""

    def __init__(self, tracker: SkillTracker, own_folders: Sequence[Path]) -> None:
        self._tracker = tracker
        self._own = own_folders

    def refusal(
        self, edits: Iterable[Edit], resolve: Callable[[str], Path], reason: str
    ) -> str | None:
        """Returns the message for the model if the call must be blocked, otherwise None."""
        tracker, aimed = self._tracker, dict[str, list[Edit]]()
        if not tracker.locked:
            return None
        for edit in edits:
            path = resolve(edit.path or "") if edit.skill is None else None
            if path and any(path.is_relative_to(own.resolve()) for own in self._own):
                return "That folder holds the user's skill locks. Only the user may change it."
            if found := self._at(path, edit) if path else self._named(edit):
                aimed.setdefault(found[0], []).append(found[1])
        if not aimed:
            return None
        names = ", ".join(tracker.copy.entries[key].name for key in aimed)
        refused = f"The user has locked the skill {names}, so no part of this call was carried out."
        try:
            changed = {key: self._edited(key, own) for key, own in aimed.items()}
        except UnfitError as error:
            return f"{refused} Nor was it proposed, since {error}."
        for key, files in changed.items():
            tracker.hold(key, files, reason)
        tracker.copy.save()
        return (
            f"{refused} Your change to it is filed as a proposal, which only the user can approve. "
            "Tell them, and do not try another way. Make any change to other files in a new call."
        )

    def _named(self, edit: Edit) -> tuple[str, Edit] | None:
        name = PurePosixPath(edit.skill or "").name.rpartition(":")[2].strip()
        entry = self._tracker.copy.entries.get(folded(name))
        key = self._tracker.names.locked().get(folded(name))
        if key is None or (entry and entry.manifest and not entry.locked):
            made = self._tracker.root / edit.category / name / MAIN
            return self._at(Path(os.path.realpath(made)), edit) if edit.category else None
        path = edit.path and os.path.normpath(edit.path).replace(os.sep, "/")
        return key, edit._replace(path=MAIN if path and folded(path) == f"{key}/skill.md" else path)

    def _at(self, path: Path, edit: Edit) -> tuple[str, Edit] | None:
        """Finds the innermost skill that contains the path. None unless that skill is locked."""
        places = {
            Path(folded(os.path.realpath(self._tracker.root / entry.place))): key
            for key, entry in self._tracker.copy.entries.items()
            if entry.locked or (entry.manifest and folded(entry.name) in folded(str(path)))
        }
        for depth, folder in enumerate(Path(folded(str(path))).parents, 1):
            if (key := places.get(folder)) is not None:
                inside = edit._replace(path="/".join(path.parts[-depth:]))
                return (key, inside) if key in self._tracker.locked else None
        return None

    def _edited(self, key: str, edits: list[Edit]) -> Files:
        files = self._tracker.copy.files(self._tracker.copy.entries[key].manifest)
        for edit in edits:
            if edit.path is None:
                files = {}
                continue
            before = files.pop(edit.path, None)
            if (text := edit.rewrite(before and rules.text_of(before.content))) is not None:
                files[edit.path] = File(
                    text.encode(errors="replace"), bool(before and before.executable)
                )
        sizes = [len(file.content) for file in files.values()]
        if fault := rules.fault_in(files) or rules.fault_in_sizes(sizes):
            raise UnfitError(fault)
        return files
