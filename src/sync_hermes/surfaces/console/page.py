"""What a page is made of: what it loads, and what its forms may do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import quote

from sync_hermes.access.call import Caller
from sync_hermes.api.operation import In, Operation, Out
from sync_hermes.door.door import Door, Request
from sync_hermes.surfaces.console.forms import MAX_BODY, Form

Values = dict[str, Any]


@dataclass(frozen=True)
class Visit:
    """One request of a person who is signed in."""

    door: Door
    caller: Caller
    path: Mapping[str, str]
    query: Mapping[str, str]  # Without its blank fields.
    base_url: str

    def call(self, operation: Operation[In, Out], /, **arguments: Any) -> Out:
        """An argument that is None counts as not given. The door validates the rest."""
        given = {name: value for name, value in arguments.items() if value is not None}
        reply = self.door.run(self.caller, Request(operation, given))
        return operation.output.model_validate_json(reply)

    def send(self, operation: Operation[In, Out], form: Form, /, **fixed: Any) -> Out:
        fields = Form({**form.fields, **self.path}).arguments(operation.input)
        return self.call(operation, **fields | fixed)

    def asked(self, *names: str) -> Values:
        return {name: self.query[name] for name in names if name in self.query}

    def paged(self, limit: int, name: str = "offset") -> Values:
        return {"limit": limit, "offset": self.query.get(name)}


class Action(NamedTuple):
    """One operation. Its arguments are the form's fields and the path's, unless it has a `run`."""

    operation: Operation[Any, Any]
    done: str | None  # Said after a redirect. With None, the page shows the reply instead.
    run: Callable[[Visit, Form], Any] | None = None
    then: Callable[[Visit, Any], str] | None = None  # Where to go with the reply, if not back.


class Download(NamedTuple):
    name: str
    content: str
    media_type: str


@dataclass(frozen=True)
class Page:
    path: str
    template: str | None  # None for a download.
    load: Callable[[Visit], Values | Download]
    actions: Mapping[str, Action] = field(default_factory=dict)
    max_body: int = MAX_BODY


def path_to(*parts: object) -> str:
    return "".join(f"/{quote(str(part), safe='')}" for part in parts)
