"""Keeps a folder of skills in sync with the service."""

from collections.abc import Sequence
from pathlib import Path

from . import name_clashes
from .exchange import Exchange, Remote
from .tracker import Report, SkillTracker


class Mirror:
    def __init__(self, skills: Path, *, has_categories: bool) -> None:
        self.tracker = SkillTracker(skills, has_categories)
        self.others: Sequence[Path] = ()  # More folders in which the host looks for skills.

    def check(self, reason: str, report: Report) -> bool:
        """Checks the folder offline, and returns whether there is anything to send."""
        with self.tracker.copy.opened():
            if not self.tracker.copy.is_damaged:
                self._check(reason, report)
            return bool(self.tracker.copy.outbox)

    def sync(self, remote: Remote, reason: str, report: Report, seconds: float) -> None:
        """Checks and syncs. If the service raises, `report` still holds what was done."""
        tracker = self.tracker
        with tracker.copy.opened():
            if tracker.copy.is_damaged:
                remote.list(1, 0)  # Start afresh only if the service is reachable.
            self._check(reason, report)
            names, tracked = set(tracker.names.locked()), set(tracker.copy.entries)
            Exchange(tracker, remote, report).run(seconds)
            # A new lock, or a proposed skill that is untracked again, can cause a name clash.
            if tracker.names.locked().keys() - names or tracked - tracker.copy.entries.keys():
                self._check(reason, report)

    def _check(self, reason: str, report: Report) -> None:
        loose = self.tracker.check(reason, report)
        if self.tracker.locked:
            elsewhere = (
                path for folder in self.others for path in name_clashes.markdown_in(folder)
            )
            paths = [*(self.tracker.root / place for place in loose), *elsewhere]
            name_clashes.clear(self.tracker, paths, report)
