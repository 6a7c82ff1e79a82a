"""Finds URLs in output, compares them, and formats them without credentials."""

import re

from ..shared.secrets import redacted

_URL = re.compile(r"https?://[\w.~:/?#@!$&*+,;=%-]{1,500}", re.ASCII)
_SCHEME = re.compile(r"^\w+://")
_OPAQUE = re.compile(r"(?<=/)[^/]{20,}")
_NOT_LIVE = re.compile(r"inspect|console|dashboard|\blogs?\b|docs\b|monitor|learn more", re.I)
_LIVE = re.compile(r"production|\blive\b|website|hosting|deployed|aliased|service url", re.I)


def urls_in(text: str) -> list[str]:
    return [url.rstrip(".,;:!") for url in _URL.findall(text)[:50]]


def live_urls_in(output: str) -> list[str]:
    """Returns a deploy's likely live URLs, best first, without links to logs or dashboards."""
    lines = [line for line in reversed(output.splitlines()) if "://" in line]
    lines = [line for line in lines if _LIVE.search(line) or not _NOT_LIVE.search(line)]
    lines.sort(key=lambda line: not _LIVE.search(line))
    return [url for line in lines[:20] for url in urls_in(line)]


def parts_of(url: str) -> list[str]:
    """Returns the host, then each segment of the path."""
    host, *path = re.split(r"[?#]", _SCHEME.sub("", url[:2_000]))[0].split("/")
    host = host.rpartition("@")[2].lower().replace("localhost", "127.0.0.1")
    return [host, *filter(None, path)]


def concerns(read: str, written: str) -> bool:
    """Whether `read` is the written URL, a child or a parent. A front page is not a parent."""
    one, other = parts_of(read), parts_of(written)
    shared = min(len(one), len(other))
    return one[:shared] == other[:shared] and (len(one) > 1 or len(other) == 1)


def shown(url: str) -> str:
    scheme = found[0] if (found := _SCHEME.match(url)) else ""
    host, slash, path = re.split(r"[?#]", url[len(scheme) : 2_000])[0].partition("/")
    return redacted(scheme + host.rpartition("@")[2] + slash + path)[:200]


def shown_as_target(url: str) -> str:
    """Formats a URL without its long path segments, which may be a webhook's key."""
    host, slash, path = _SCHEME.sub("", shown(url)).partition("/")
    return host + _OPAQUE.sub("…", slash + path)
