"""Templates into responses. Every value is escaped, and no template says otherwise."""

import hashlib
from collections.abc import Mapping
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
from sync_hermes.surfaces.console.page import path_to
from sync_hermes.surfaces.http.problems import tell_operator

if TYPE_CHECKING:
    from jinja2 import Environment

STATIC = Path(__file__).with_name("static")

_WRITTEN = ("text", "rationale", "description", "note", "answer", "transcript")


class View:
    """What every template knows of its request, as `view`."""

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
        self.replies: dict[str, Any] = {}  # By action.
        self._is_kept = False

    def here(self, path: str | None = None, **changes: object) -> str:
        """This address, with some of its query changed."""
        query = {name: value for name, value in (self.query | changes).items() if value}
        return (path or self.path) + f"?{urlencode(query)}" * bool(query)

    def kept(self, action: str, id: object = None) -> Mapping[str, str]:
        """What was typed into that form, if it has just been refused."""
        is_it = self.sent.get("_action") == action and (not id or self.sent.get("id") == str(id))
        self._is_kept |= is_it
        return self.sent if self.refusal and is_it else {}

    @property
    def unkept(self) -> list[str]:
        """What was written into a refused form that the page no longer has."""
        is_lost = self.refusal and not self._is_kept
        return [self.sent[name] for name in _WRITTEN if is_lost and self.sent.get(name)]

    def refuse(self, error: SyncError) -> None:
        tell_operator(error)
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
    """The address changes with the file, so that no browser keeps an old one."""
    return f"/static/{name}?v={hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:8]}"


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def _moment(moment: datetime) -> str:
    return f"{_day(moment)}, {moment:%H:%M} UTC"


def _percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"


def _signed(number: float, digits: int = 2) -> str:
    return f"{number:+z.{digits}f}".replace("-", "−")
