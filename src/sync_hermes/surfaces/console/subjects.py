"""Detects stale forms: a form may change its subject only if that is still as the page showed it.

A form carries a digest of each fact that was shown, in the field `_seen`. The write reads the
subject again in its own transaction, and is refused if a fact differs.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json

from sync_hermes.access.dispatch.dispatcher import Read
from sync_hermes.api.operation import Operation
from sync_hermes.core.errors import Conflict
from sync_hermes.core.text import listed, shorten

SEEN = "_seen"

Model = TypeVar("Model", bound=BaseModel)

_PAGE_SIZE = 1_000
_MOST_NAMED = 6  # The most changed facts that an error message lists.


@dataclass(frozen=True)
class Subject(Generic[Model]):
    """The thing that a form changes, such as a draft or a task."""

    noun: str  # What error messages call it.
    # The operation that reads its current state. With None, the action's `run` must call
    # `Visit.check` itself.
    read: Operation[Any, Any] | None
    model: type[Model]  # The type to look for, in that reply and in those that the page loaded.
    # The facts that the person relies on, by the names that an error uses. By default, all fields.
    facts: Callable[[Model], Mapping[str, object]] = dict
    # The hidden form fields that identify it on the page. Each is also a field of the model.
    keys: tuple[str, ...] = ()
    # Whether a stale form is refilled: the typed text still fits, and hides no change.
    refills: bool = False

    def among(self, replies: Iterable[object]) -> list[Model]:
        return list(_instances(self.model, list(replies)))

    def pick(self, found: Iterable[Model], fields: Mapping[str, object]) -> Model | None:
        named = {key: str(fields[key]) for key in self.keys if key in fields}
        alike = (one for one in found if all(str(getattr(one, k)) == v for k, v in named.items()))
        return next(alike, None)

    def revision(self, one: Model | None) -> str:
        """Returns the value for the form's `_seen` field."""
        return "" if one is None else json.dumps(self._digests(one), separators=(",", ":"))

    def stale_reason(self, one: Model | None, seen: str) -> str | None:
        """Returns why a form with `seen` is stale, or None. Facts added since then are ignored."""
        if one is None:
            return f"that {self.noun} is no longer there"
        if not (then := _parsed(seen)):
            return f"this form does not say which {self.noun} it showed"
        now = self._digests(one)
        changed = [shorten(name, 80) for name, digest in then.items() if now.get(name) != digest]
        if not changed:
            return None
        return f"the {self.noun} changed after this page showed it: {listed(changed[:_MOST_NAMED])}"

    def check(self, one: Model | None, seen: str) -> None:
        if stale_reason := self.stale_reason(one, seen):
            raise Conflict(f"Nothing was done, since {stale_reason}. Here is how things stand now.")

    def current(
        self, read: Read, path: Mapping[str, str], fields: Mapping[str, str]
    ) -> Model | None:
        """Reads the subject's current state. A list is read page by page until it is found."""
        assert self.read
        takes = self.read.input.model_fields
        in_path = {name: value for name, value in path.items() if name in takes}
        keys = {key: fields.get(key, "") for key in self.keys if key not in in_path}
        arguments: dict[str, object] = {**in_path, **{k: v for k, v in keys.items() if k in takes}}
        if not (self.keys and "offset" in takes):
            return self.pick(self.among([read(self.read, arguments)]), keys)
        offset = 0
        while True:
            reply = read(self.read, arguments | {"limit": _PAGE_SIZE, "offset": offset})
            offset += _PAGE_SIZE
            one = self.pick(self.among([reply]), keys)
            if one is not None or offset >= getattr(reply, "total", 0):
                return one

    def _digests(self, one: Model) -> dict[str, str]:
        facts = {key: getattr(one, key) for key in self.keys} | dict(self.facts(one))
        return {
            name.replace("_", " "): hashlib.sha256(to_json(fact)).hexdigest()[:12]
            for name, fact in facts.items()
        }


def _instances(model: type[Model], value: object) -> Iterator[Model]:
    if isinstance(value, model):
        yield value
    elif isinstance(value, BaseModel | list):
        for part in value if isinstance(value, list) else vars(value).values():
            yield from _instances(model, part)


def _parsed(seen: str) -> dict[str, object]:
    try:
        parsed = json.loads(seen)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}
