"""The types that define a console page: the data that it loads, and the actions of its forms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from sync_hermes.access.call import Caller
from sync_hermes.access.dispatch.dispatcher import Dispatcher, Precondition, Read, Request
from sync_hermes.api.operation import In, Operation, Out
from sync_hermes.surfaces.console.forms import MAX_BODY, Form
from sync_hermes.surfaces.console.subjects import SEEN, Subject

Values = dict[str, Any]

# `Action.on` for a form that creates something, or whose own fields say all that it does.
NOTHING_SHOWN: Literal["nothing shown"] = "nothing shown"
# `Action.on` for a form whose ids change whenever what it showed changes. Its operation rejects
# stale ids itself.
REVISIONS_AS_IDS: Literal["revisions as ids"] = "revisions as ids"


@dataclass(frozen=True)
class Visit:
    """One request from a signed-in person. A page calls operations through it."""

    dispatcher: Dispatcher
    caller: Caller
    path: Mapping[str, str]
    query: Mapping[str, str]  # Blank parameters are removed.
    base_url: str
    replies: list[object] = field(default_factory=list)  # Searched for the forms' subjects.
    results: Values = field(default_factory=dict)  # For the page to show, by action name.
    sent: "tuple[Action, Form] | None" = None  # Set while a submitted form is handled.

    def call(self, operation: Operation[In, Out], /, **arguments: Any) -> Out:
        """Calls an operation as this person. Arguments that are None are omitted."""
        given = {name: value for name, value in arguments.items() if value is not None}
        request = Request(operation, given, precondition=self._precondition(operation))
        reply = operation.output.model_validate_json(self.dispatcher.run(self.caller, request))
        self.replies.append(reply)
        return reply

    def check(self, current: object) -> None:
        """Raises Conflict unless the submitted form showed its subject as it is in `current`."""
        assert self.sent
        action, form = self.sent
        assert action.subject
        action.subject.check(current, form.fields.get(SEEN, ""))

    def send(self, operation: Operation[In, Out], form: Form, /, **fixed: Any) -> Out:
        fields = Form({**form.fields, **self.path}).arguments(operation.input)
        return self.call(operation, **fields | fixed)

    def asked(self, *names: str) -> Values:
        return {name: self.query[name] for name in names if name in self.query}

    def paged(self, limit: int, name: str = "offset") -> Values:
        return {"limit": limit, "offset": self.query.get(name)}

    def _precondition(self, operation: Operation[Any, Any]) -> Precondition | None:
        if not self.sent:
            return None
        action, form = self.sent
        if not ((subject := action.subject) and subject.read and operation is action.operation):
            return None

        def check(read: Read) -> None:
            self.check(subject.current(read, self.path, form.fields))

        return Precondition(check, action.locks_late)


class Action(NamedTuple):
    """A form's action: one operation, called by `run` or with the form's and path's fields."""

    operation: Operation[Any, Any]
    # The success message, shown after a redirect. With None, the page shows the reply instead.
    done: str | None
    run: Callable[[Visit, Form], Any] | None = None
    # Gives the redirect's address, if it is not the same page.
    then: Callable[[Visit, Any], str] | None = None
    # The thing that the form changes, so that a stale page is refused. A test requires it.
    on: Subject[Any] | Literal["nothing shown", "revisions as ids"] | None = None
    locks_late: bool = False  # Its handler does slow work before it takes the tenant's lock.

    @property
    def subject(self) -> Subject[Any] | None:
        return self.on if isinstance(self.on, Subject) else None


class Download(NamedTuple):
    name: str
    content: str
    media_type: str


@dataclass(frozen=True)
class Page:
    path: str
    template: str | None  # Its file name without ".html", or None for a download.
    load: Callable[[Visit], Values | Download]
    actions: Mapping[str, Action] = field(default_factory=dict)
    max_body: int = MAX_BODY


def path_to(*parts: object) -> str:
    return "".join(f"/{quote(str(part), safe='')}" for part in parts)
