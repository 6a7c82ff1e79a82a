"""Serves one page: authenticates the session, runs a submitted form, and renders the template."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from urllib.parse import quote, urlencode

from starlette.requests import Request as HttpRequest
from starlette.responses import Response

from sync_hermes.access.call import Caller
from sync_hermes.access.dispatch.admission import Credentials
from sync_hermes.access.dispatch.dispatcher import Dispatcher, Request
from sync_hermes.access.dispatch.read_batcher import ReadBatcher
from sync_hermes.access.keys import CredentialKind
from sync_hermes.api.sign_ins import CONSOLE, SIGN_IN_PATH
from sync_hermes.core.errors import Forbidden, Invalid, SyncError, Unauthenticated
from sync_hermes.surfaces.console.browser import DONE_COOKIE, HEADERS, SESSION_COOKIE, Browser
from sync_hermes.surfaces.console.forms import MAX_BODY, Form, form_of
from sync_hermes.surfaces.console.page import Action, Download, Page, Visit
from sync_hermes.surfaces.console.rendering import View, redirect

_DONE_SECONDS = 30


def credentials_from(
    browser: Browser, form: CredentialKind, secret: str, operation: str
) -> Credentials:
    client = browser.request.client
    return Credentials(secret, client.host if client else "", CONSOLE, operation, form=form)


async def admit(batcher: ReadBatcher, browser: Browser) -> Caller:
    if not browser.session:
        raise Unauthenticated("Sign in first. Nothing was done.")
    return await batcher.admit(
        credentials_from(browser, CredentialKind.SESSION, browser.session, "open_page")
    )


def name_of(action: Action, name: str) -> str:
    return f"{action.operation.name}.{name}"


class Endpoint:
    def __init__(
        self,
        page: Page,
        batcher: ReadBatcher,
        public_url: str | None,
        messages: Mapping[str, str | None],
    ) -> None:
        self._page, self._batcher, self._public_url = page, batcher, public_url
        # Success messages of all pages, since an action may redirect to another page.
        self._messages = messages

    async def answer(self, request: HttpRequest) -> Response:
        browser, caller = Browser(request, self._public_url), None
        try:
            caller = await admit(self._batcher, browser)
            serve = partial(self._serve, browser, caller)
            if request.method != "POST":
                return await self._batcher.in_thread(partial(serve, None))
            most = self._page.max_body
            async with form_of(self._batcher.bodies, request, caller.person, most) as form:
                return await self._batcher.in_thread(partial(serve, form))
        except Unauthenticated as refusal:
            return await _to_sign_in(self._batcher, View(browser), refusal)
        except SyncError as refusal:
            return View(browser, caller).error_page(refusal)

    def _serve(
        self, browser: Browser, caller: Caller, form: Form | None, dispatcher: Dispatcher
    ) -> Response:
        view = View(browser, caller)
        visit = Visit(dispatcher, caller, browser.request.path_params, view.query, browser.base_url)
        view.actions, view.loaded, view.replies = self._page.actions, visit.replies, visit.results
        if form is None:
            view.done = self._messages.get(browser.request.cookies.get(DONE_COOKIE, ""))
        else:
            # Long fields are not shown again, since HTML escaping can take 20 times their size.
            view.sent = {name: text for name, text in form.fields.items() if len(text) <= MAX_BODY}
            try:
                if response := self._act(view, visit, form):
                    return response
            except SyncError as refusal:
                view.refuse(refusal)
        try:
            loaded = self._page.load(visit)
        # The error page also shows what was typed into a refused form.
        except SyncError as refusal:
            return view.error_page(refusal)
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
            view.sent = {}  # Otherwise another site could prefill a form for the person to send.
            if action:  # The dispatcher audits the refusal, and raises it.
                visit.dispatcher.run(visit.caller, Request(action.operation, forged))
            raise
        if action is None:
            raise Invalid("This page has no such form. Load it again.")
        visit = replace(visit, sent=(action, form))
        reply = action.run(visit, form) if action.run else visit.send(action.operation, form)
        if action.done is None:
            view.replies[name] = reply
            return None
        response = redirect(action.then(visit, reply) if action.then else view.here())
        view.browser.set_cookie(response, DONE_COOKIE, name_of(action, name), _DONE_SECONDS)
        return response


async def _to_sign_in(batcher: ReadBatcher, view: View, refusal: Unauthenticated) -> Response:
    if view.browser.request.method == "POST":
        view.refuse(refusal)
        with suppress(SyncError):  # Show the form's text again, so that the person can copy it.
            view.browser.check_origin()
            async with form_of(batcher.bodies, view.browser.request, None) as form:
                view.sent = form.fields
        response = view.page("sign_in", next=view.here())
    else:
        response = redirect(f"{SIGN_IN_PATH}?{urlencode({'next': view.here()})}")
    view.browser.clear_cookie(response, SESSION_COOKIE)
    return response


def _download(file: Download) -> Response:
    saved = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"}
    # Without a byte order mark, a spreadsheet reads UTF-8 as the system's own encoding.
    encoding = "utf-8-sig" if file.media_type == "text/csv" else "utf-8"
    return Response(file.content.encode(encoding, "replace"), 200, HEADERS | saved, file.media_type)
