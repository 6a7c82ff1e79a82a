"""A folder of skills, kept in step with the service."""

from collections.abc import Sequence
from pathlib import Path

from . import shadows
from .exchanging import Exchange, Remote
from .keeper import Keeper, Report


class Mirror:
    def __init__(self, skills: Path, *, has_categories: bool) -> None:
        self.keeper = Keeper(skills, has_categories)
        self.others: Sequence[Path] = ()  # More folders in which the host looks for skills.

    def check(self, reason: str, report: Report) -> bool:
        """With no call to the service. True if there is something to send."""
        with self.keeper.copy.opened():
            if not self.keeper.copy.is_damaged:
                self._check(reason, report)
            return bool(self.keeper.copy.outbox)

    def sync(self, remote: Remote, reason: str, report: Report, seconds: float) -> None:
        """If the service fails, its error is raised, and the report holds what was done by then."""
        keeper = self.keeper
        with keeper.copy.opened():
            if keeper.copy.is_damaged:
                remote.list(1, 0)  # Only with the service there may we start afresh.
            self._check(reason, report)
            names, tracked = set(keeper.names.locked()), set(keeper.copy.entries)
            Exchange(keeper, remote, report).run(seconds)
            # A new lock may have a shadow, and a skill that was only proposed may be one.
            if keeper.names.locked().keys() - names or tracked - keeper.copy.entries.keys():
                self._check(reason, report)

    def _check(self, reason: str, report: Report) -> None:
        loose = self.keeper.check(reason, report)
        if self.keeper.locked:
            elsewhere = (path for folder in self.others for path in shadows.markdown_in(folder))
            paths = [*(self.keeper.root / place for place in loose), *elsewhere]
            shadows.clear(self.keeper, paths, report)
