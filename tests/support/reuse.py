"""Work that gives the same result in every test, done once in a process.

A real service starts once and keeps such results. The tests start thousands of services and
clients, which would spend longer on this work than on what is being tested.
"""

from functools import cache, lru_cache, partial

import httpcore2
from sqlalchemy import create_engine
from sqlalchemy.util import LRUCache

from sync_hermes.core import database
from sync_hermes.core.language import embedder, model_files
from sync_hermes.people.signals.text import TextReader
from sync_hermes.surfaces.http import mcp


def read_certificates_once():
    """Every HTTP client reads all of the system's certificates, even for a plain HTTP address."""
    httpcore2.default_ssl_context = cache(httpcore2.default_ssl_context)


def share_between_services(monkeypatch):
    """Each text is read by the real models once, and each statement and MCP schema built once."""
    monkeypatch.setattr(embedder, "_load", _load)
    monkeypatch.setattr(model_files, "_is_intact", _is_intact)
    monkeypatch.setattr(TextReader, "_voice", _voice)
    monkeypatch.setattr(database, "create_engine", _create_engine)
    monkeypatch.setattr(mcp, "_tool", _tool)


@cache
def _load(files, load=embedder._load):
    embed_one = lru_cache(4_000)(load(files))
    return lambda text: embed_one(text).copy()


_checked_files = {}


def _is_intact(path, name, check=model_files._is_intact):
    version = path, name, path.stat().st_ctime_ns
    if version not in _checked_files:
        _checked_files[version] = check(path, name)
    return _checked_files[version]


_voices = {}


def _voice(reader, text, tokens, read=TextReader._voice):
    if reader._given:  # Other weights than the shipped ones give other results.
        return read(reader, text, tokens)
    if text not in _voices:
        _voices[text] = read(reader, text, tokens)
    return _voices[text].copy()


class _Statements(LRUCache):
    """SQLAlchemy's keys begin with one engine's dialect. These begin with that dialect's name."""

    def get(self, key, default=None):
        return super().get((key[0].name, *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


_create_engine = partial(create_engine, execution_options={"compiled_cache": _Statements(4_000)})
_tool = cache(mcp._tool)
