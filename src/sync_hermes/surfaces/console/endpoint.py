"""Serves one page: admits the session, carries out a form, and renders what the page loads."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from urllib.parse import quote, urlencode

from starlette.requests import Request as HttpRequest
from starlette.responses import Response

from sync_hermes.access.call import Caller
from sync_hermes.access.keys import Credential
from sync_hermes.api.sign_ins import CONSOLE, SIGN_IN_PATH
from sync_hermes.core.errors import Forbidden, Invalid, SyncError, Unauthenticated
from sync_hermes.door.admission import Knock
from sync_hermes.door.door import Door, Request
from sync_hermes.door.lobby import Lobby
from sync_hermes.surfaces.console.browser import DONE_COOKIE, HEADERS, SESSION_COOKIE, Browser
from sync_hermes.surfaces.console.forms import MAX_BODY, Form, form_of
from sync_hermes.surfaces.console.page import Action, Download, Page, Visit
from sync_hermes.surfaces.console.rendering import View, redirect

_DONE_SECONDS = 30


def knock_from(browser: Browser, form: Credential, secret: str, operation: str) -> Knock:
    client = browser.request.client
    return Knock(secret, client.host if client else "", CONSOLE, operation, form=form)


async def admit(lobby: Lobby, browser: Browser) -> Caller:
    if not browser.session:
        raise Unauthenticated("Sign in first. Nothing was done.")
    return await lobby.admit(knock_from(browser, Credential.SESSION, browser.session, "open_page"))


def name_of(action: Action, name: str) -> str:
    return f"{action.operation.name}.{name}"


class Endpoint:
    def __init__(
        self, page: Page, lobby: Lobby, public_url: str | None, messages: Mapping[str, str | None]
    ) -> None:
        self._page, self._lobby, self._public_url = page, lobby, public_url
        self._messages = messages  # Of every page's actions, since one may lead to another page.

    async def answer(self, request: HttpRequest) -> Response:
        browser, caller = Browser(request, self._public_url), None
        try:
            caller = await admit(self._lobby, browser)
            is_sent = request.method == "POST"
            form = await form_of(request, self._page.max_body) if is_sent else None
            return await self._lobby.visit(partial(self._serve, browser, caller, form))
        except Unauthenticated as refusal:
            return await _to_sign_in(View(browser), refusal)
        except SyncError as refusal:
            return View(browser, caller).error_page(refusal)

    def _serve(self, browser: Browser, caller: Caller, form: Form | None, door: Door) -> Response:
        view = View(browser, caller)
        visit = Visit(door, caller, browser.request.path_params, view.query, browser.base_url)
        if form is None:
            view.done = self._messages.get(browser.request.cookies.get(DONE_COOKIE, ""))
        else:
            view.sent = form.fields
            try:
                if response := self._act(view, visit, form):
                    return response
            except SyncError as refusal:
                view.refuse(refusal)
        loaded = self._page.load(visit)
        if isinstance(loaded, Download):
            return _download(loaded)
        assert self._page.template, "only a download has no template"
        response = view.page(self._page.template, **loaded)
        browser.clear_cookie(response, DONE_COOKIE)
        return response

    def _act(self, view: View, visit: Visit, form: Form) -> Response | None:
        name = form.fields.get("_action", "")
        action = self._page.actions.get(name)
        try:
            view.browser.check_form(form.fields.get("_token", ""))
        except Forbidden as forged:
            view.sent = {}  # Else another site could fill in a form for the person to send.
            if action:  # The door audits the refusal, and raises it.
                visit.door.run(visit.caller, Request(action.operation, forged))
            raise
        if action is None:
            raise Invalid("This page has no such form. Load it again.")
        reply = action.run(visit, form) if action.run else visit.send(action.operation, form)
        if action.done is None:
            view.replies[name] = reply
            return None
        response = redirect(action.then(visit, reply) if action.then else view.here())
        view.browser.set_cookie(response, DONE_COOKIE, name_of(action, name), _DONE_SECONDS)
        return response


async def _to_sign_in(view: View, refusal: Unauthenticated) -> Response:
    if view.browser.request.method == "POST":
        view.refuse(refusal)
        with suppress(SyncError):  # So that the person keeps what they wrote.
            view.browser.check_origin()
            view.sent = (await form_of(view.browser.request, MAX_BODY)).fields
        response = view.page("sign_in", next=view.here())
    else:
        response = redirect(f"{SIGN_IN_PATH}?{urlencode({'next': view.here()})}")
    view.browser.clear_cookie(response, SESSION_COOKIE)
    return response


def _download(file: Download) -> Response:
    saved = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"}
    # Without the mark, a spreadsheet takes UTF-8 for the system's own encoding.
    encoding = "utf-8-sig" if file.media_type == "text/csv" else "utf-8"
    return Response(file.content.encode(encoding, "replace"), 200, HEADERS | saved, file.media_type)
