"""Tells which kind of history a path holds, and reads its chats."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from sync_hermes.core.errors import Invalid
from sync_hermes.core.input_files import file_errors_prefixed
from sync_hermes.core.progress import Progress
from sync_hermes.people.chats.models import Chat
from sync_hermes.people.chats.readers import claude_code, conversations, hermes, slack
from sync_hermes.people.chats.readers.archive import Archive, open_archive

_KINDS = (
    "Give the zip of a ChatGPT, Claude or Slack export, Claude Code's folder (~/.claude), "
    "or a Hermes home (~/.hermes)."
)


class History:
    """`speakers` say who the person is where others speak too. Slack also goes by `handle`."""

    def __init__(self, path: Path, handle: str, speakers: Collection[str] = ()) -> None:
        self.path = path
        self._handle, self._speakers = handle, speakers
        self.left_out: Counter[str] = Counter()  # Counts what was not read, by the reason.

    def chats(self, progress: Progress) -> Iterator[Chat]:
        with file_errors_prefixed(str(self.path)):
            if database := hermes.database_at(self.path):
                yield from hermes.chats_in(database, self._speakers, self.left_out, progress)
                return
            with open_archive(claude_code.projects_at(self.path) or self.path, progress) as archive:
                yield from self._chats_in(archive)

    def _chats_in(self, archive: Archive) -> Iterator[Chat]:
        exported = archive.named(conversations.NAME)
        if exported:
            return conversations.chats_in(archive, exported, self.left_out)
        if slack.is_export(archive):
            return slack.chats_in(archive, self._speakers or [self._handle])
        if archive.is_one_file and not claude_code.is_transcript(archive):
            return conversations.chats_in(archive, archive.names, self.left_out)
        if transcripts := archive.names if archive.is_one_file else archive.named(claude_code.NAME):
            return claude_code.chats_in(archive, transcripts, self.left_out)
        if archive.named(re.compile(r".*\.zip")):
            raise Invalid("it holds further archives. Unpack it, and give the one with your chats.")
        raise Invalid(f"it holds no chat history. {_KINDS}")
