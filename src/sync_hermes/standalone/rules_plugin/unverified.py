"""The external writes of one conversation that no read has confirmed yet, with their handles."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass

from ..shared.secrets import redacted
from .external_calls import Read, Write, id_in
from .urls import concerns, live_urls_in, parts_of, shown, urls_in

_KEPT = 50
_OWN_URL = re.compile(
    r'(?:^(?:< |  )?location: |"(?:html_url|web_url|permalink|url|href)\\?": ?\\?")([^\s"\\]+)',
    re.IGNORECASE | re.MULTILINE,
)
_PUSHED = re.compile(r"\.\.([0-9a-f]{7,40}) +\S{1,200} -> (\S{1,100})|\] +\S{1,200} -> (\S{1,100})")


@dataclass
class Pending:
    write: Write
    handle: str
    urls: list[str]  # Where it can be read.
    holds_item: bool = True  # Whether it still blocks the checklist's current item.
    is_reported: bool = False

    @classmethod
    def of(cls, write: Write, output: str, status: int | None) -> "Pending":
        urls, marks = _urls_of(write, output), [f"HTTP {status}"] if status and write.method else []
        if urls:
            marks.append(shown(urls[0]))
        elif write.what == "git push" and (pushed := _PUSHED.search(output)):
            marks.append(" on ".join(filter(None, pushed.groups())))
        elif id_ := id_in(output):
            marks.append(f"id {id_}")
        if write.is_deploy:
            urls = [parts_of(url)[0] for url in urls]
        return cls(write, redacted(", ".join(marks)), [*urls, *filter(None, [write.url])])

    def __str__(self) -> str:
        return f"{redacted(self.write.what)} ({self.handle or 'no handle came back'})"

    def is_shown_by(self, read: Read) -> bool:
        if self.write.is_deploy and not self.urls:
            return bool(read.urls)  # The live URL is unknown, so any fetch counts.
        is_fetched = any(concerns(url, own) for url in read.urls for own in self.urls)
        return is_fetched or not self.write.signs.isdisjoint(read.signs)


class Unverified:
    def __init__(self) -> None:
        self.writes: list[Pending] = []
        self._changing = threading.Lock()

    def add(self, pending: Pending) -> None:
        with self._changing:
            others = (
                one for one in self.writes if one.write != pending.write or one.urls != pending.urls
            )
            self.writes = [*others, pending][-_KEPT:]

    def drop(self, is_settled: Callable[[Pending], bool]) -> None:
        with self._changing:
            self.writes = [one for one in self.writes if not is_settled(one)]

    def owed(self) -> list[Pending]:
        """Returns the writes that keep the checklist's item from being completed."""
        return [one for one in self.writes if one.holds_item]

    def release(self) -> None:
        """Stops the writes from blocking the checklist. The final answer still lists them."""
        for one in self.writes:
            one.holds_item = False


def _urls_of(write: Write, output: str) -> list[str]:
    if write.what == "git push":  # Its URLs are only the remote and a link to open a PR.
        return []
    if not write.method and not output.lstrip().startswith(("{", "[")):
        return live_urls_in(output)
    own = _OWN_URL.search(output)
    if own and own[1].startswith("/") and write.url:
        return ["".join(re.findall(r"^(?:\w+://)?[^/?]*", write.url)) + own[1][:500]]
    return urls_in(own[1] if own else output if output.startswith("http") else "")[:1]
