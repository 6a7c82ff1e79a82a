"""Tells the agent the conventions, the commands and the context of its working folder."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ...shared import hermes
from ..events import Outcome, ToolCall, Turn
from ..project import wording
from ..project.survey import Scope, Survey, survey
from .base import RuleGroup

_KEPT = 32


@dataclass
class _Cache:
    last: tuple[object, list[str]] = (None, [])  # A cache: the inputs, and their sections.
    notes: set[str] = field(default_factory=set)


class Project(RuleGroup):
    def __init__(self) -> None:
        self._surveys: dict[Scope, Survey] = {}
        self._changing = threading.Lock()

    def prompt_sections(self, turn: Turn, supplied: str) -> Iterable[str]:
        conventions, context = turn.rules["project.conventions"], turn.rules["project.context"]
        if not (conventions or context) or not (found := self._survey(turn, turn.folder)):
            return ()
        told, source = turn.session.state(_Cache), (found, hash(supplied), conventions, context)
        last_source, sections = told.last
        if source != last_source:
            sections = wording.sections(found, supplied, conventions=conventions, context=context)
            told.last = source, sections
        return sections

    def observe(self, call: ToolCall, outcome: Outcome) -> str | None:
        """Adds the commands for a call's `workdir` to its result, if the prompt lacks them."""
        turn, workdir = call.turn, call.text("workdir")
        if call.name != "terminal" or not workdir or not turn.rules["project.conventions"]:
            return None
        if hermes.ignores_personal_files():
            return None
        there, here = self._survey(turn, turn.resolve(workdir)), self._survey(turn, turn.folder)
        if not there or (here and there.commands == here.commands):
            return None
        note, noted = wording.commands(there), turn.session.state(_Cache).notes
        if note in noted:
            return None
        noted.add(note)
        return note

    def _survey(self, turn: Turn, folder: Path) -> Survey | None:
        if not _is_local_project(turn, folder):
            return None
        rules = turn.rules
        scope = Scope(folder, rules["project.depth"], rules["project.most_files"], turn.is_private)
        found = self._surveys.get(scope)
        if not found or not found.disk.is_unchanged():
            found = survey(scope)
            with self._changing:
                self._surveys[scope] = found
                if len(self._surveys) > _KEPT:
                    del self._surveys[next(iter(self._surveys))]
        return found


def _is_local_project(turn: Turn, folder: Path) -> bool:
    """False for a remote backend, and for Hermes's source folder, where a gateway may start."""
    asked = "_terminal_env_type_for_task", turn.task_id  # Its module changed after Hermes 0.19.
    backend = hermes.call("tools.file_tools", *asked)
    backend = backend or hermes.call("tools.file_tools_paths", *asked)
    by_chance = not turn.is_private and hermes.call("agent.runtime_cwd", "_is_install_tree", folder)
    return backend in (None, "local") and not by_chance and folder.is_dir()
