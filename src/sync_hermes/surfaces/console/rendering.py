"""Renders templates into responses. Every value is escaped, and no template turns that off."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from starlette.responses import HTMLResponse, RedirectResponse, Response

from sync_hermes.access.call import Caller
from sync_hermes.core.errors import RateLimited, SyncError
from sync_hermes.core.text import count_of, listed, shorten
from sync_hermes.surfaces.console import charts
from sync_hermes.surfaces.console.browser import HEADERS, Browser
from sync_hermes.surfaces.console.page import Action, path_to
from sync_hermes.surfaces.console.subjects import SEEN, Subject
from sync_hermes.surfaces.http.problems import log_causes

if TYPE_CHECKING:
    from jinja2 import Environment

STATIC = Path(__file__).with_name("static")


class View:
    """The state of a request that every template gets as `view`."""

    def __init__(self, browser: Browser, caller: Caller | None = None) -> None:
        self.browser = browser
        self.person = caller.person.handle if caller and caller.person else None
        self.session_id = caller and caller.key_id
        self.path = path_to(*browser.request.scope["path"].split("/")[1:])
        asked = browser.request.query_params.items()
        self.query = {name: text.strip() for name, text in asked if text.strip()}
        self.done: str | None = None
        self.refusal: SyncError | None = None
        self.sent: Mapping[str, str] = {}
        self.replies: dict[str, Any] = {}  # Operations' replies, by action name.
        self.actions: Mapping[str, Action] = {}
        self.loaded: Sequence[object] = ()  # The replies that the page shows.
        self._found: dict[type, list[Any]] = {}
        self._is_kept = False

    def here(self, path: str | None = None, **changes: object) -> str:
        """Returns this page's address, with some query parameters changed."""
        query = {name: value for name, value in (self.query | changes).items() if value}
        return (path or self.path) + f"?{urlencode(query)}" * bool(query)

    def seen(self, action: str | Sequence[str], hidden: Mapping[str, object]) -> str | None:
        """Returns the revision of the subject that a form shows, or None if it has no subject."""
        subject, shown = self._subject(action, hidden)
        return subject.revision(shown) if subject else None

    def kept(self, action: str | Sequence[str], hidden: Mapping[str, object]) -> Mapping[str, str]:
        """Returns what was typed into this form, if it was just refused and can be refilled."""
        is_it = self.sent.get("_action") in _names(action)
        is_it &= "id" not in hidden or self.sent.get("id") == str(hidden["id"])
        if not (self.refusal and is_it):
            return {}
        subject, shown = self._subject(action, hidden)
        if subject and subject.stale_reason(shown, self.sent.get(SEEN, "")):
            # The subject changed, and some fields may be gone. So `_is_kept` stays False, and the
            # page also shows the text for copying.
            return self.sent if subject.refills else {}
        self._is_kept = True
        return self.sent

    @property
    def unsaved(self) -> dict[str, str]:
        """What was typed into a refused form that the page cannot refill, by field name."""
        if self._is_kept or not self.refusal:
            return {}
        hidden = self.sent.get("_hidden", "").split()
        return {
            name: text
            for name, text in self.sent.items()
            if text.strip() and not name.startswith("_") and name not in hidden
        }

    def _subject(
        self, action: str | Sequence[str], hidden: Mapping[str, object]
    ) -> tuple[Subject[Any] | None, Any]:
        """Returns a form's subject, and the loaded instance of it. A form's actions share one."""
        declared = self.actions.get(_names(action)[0])
        if not (subject := declared and declared.subject):
            return None, None
        if subject.model not in self._found:
            self._found[subject.model] = subject.among(self.loaded)
        return subject, subject.pick(self._found[subject.model], hidden)

    def refuse(self, error: SyncError) -> None:
        log_causes(error)
        self.refusal = error

    def page(self, template: str, **values: Any) -> Response:
        html = _environment().get_template(f"{template}.html").render(values, view=self)
        status = self.refusal.status if self.refusal else HTTPStatus.OK
        response = HTMLResponse(html.encode(errors="replace"), status, HEADERS)
        if isinstance(self.refusal, RateLimited):
            response.headers["Retry-After"] = str(self.refusal.retry_after)
        return response

    def error_page(self, error: SyncError) -> Response:
        self.refuse(error)
        return self.page("error", heading=HTTPStatus(error.status).phrase.capitalize())


def _names(action: str | Sequence[str]) -> Sequence[str]:
    return [action] if isinstance(action, str) else action


def redirect(address: str) -> Response:
    return RedirectResponse(address, HTTPStatus.SEE_OTHER, HEADERS)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"charts": charts, "path_to": path_to, "static": _static}
    environment.filters |= {
        "count_of": count_of,
        "day": _day,
        "listed": listed,
        "moment": _moment,
        "number": "{:,}".format,
        "percent": _percent,
        "shorten": shorten,
        "signed": _signed,
        "words": lambda name: str(name).replace("_", " "),
    }
    return environment


@cache
def _static(name: str) -> str:
    """Returns a static file's address with a content hash, so that no browser uses a stale copy."""
    return f"/static/{name}?v={hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:8]}"


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def _moment(moment: datetime) -> str:
    return f"{_day(moment)}, {moment:%H:%M} UTC"


def _percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"


def _signed(number: float, digits: int = 2) -> str:
    return f"{number:+z.{digits}f}".replace("-", "−")
