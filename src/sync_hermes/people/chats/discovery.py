"""Finds the chat histories that are on this machine. It lists files, and reads no chat."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from platformdirs import user_downloads_path

from sync_hermes.core.errors import SyncError
from sync_hermes.core.progress import silent
from sync_hermes.people.chats.readers import claude_code, conversations, hermes
from sync_hermes.people.chats.readers.archive import open_archive


def histories_here(hermes_home: Path) -> Iterator[tuple[str, Path]]:
    """Yields what each one is, and its path."""
    if claude_code.projects_at(folder := claude_code.default_folder()):
        yield "Claude Code's history", folder
    if hermes.database_at(hermes_home):
        yield "Hermes's history", hermes_home
    for path in sorted(user_downloads_path().glob("*.zip")):
        with suppress(SyncError, OSError), open_archive(path, silent) as archive:
            if archive.named(conversations.NAME):
                yield "A ChatGPT or Claude export", path
