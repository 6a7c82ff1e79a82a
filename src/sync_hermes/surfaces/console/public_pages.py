"""The pages that need no session: signing in, joining, signing out, and the install guide."""

import re
from contextlib import suppress

from starlette.requests import Request as HttpRequest
from starlette.responses import Response

from sync_hermes.access.call import Caller
from sync_hermes.access.dispatch.dispatcher import Request
from sync_hermes.access.dispatch.read_batcher import ReadBatcher
from sync_hermes.access.keys import CredentialKind
from sync_hermes.api.fields import Input
from sync_hermes.api.invites import FIRST_PAGE, GET_INVITE, JOIN_PATH, SIGN_IN_BY_INVITE, OwnInvite
from sync_hermes.api.operation import MCP_PATH
from sync_hermes.api.sign_ins import SIGN_IN, SIGN_IN_PATH, SIGN_OUT, StartedSession
from sync_hermes.core.errors import Forbidden, SyncError, Unauthenticated
from sync_hermes.surfaces.console.browser import SESSION_COOKIE, Browser
from sync_hermes.surfaces.console.endpoint import admit, credentials_from
from sync_hermes.surfaces.console.forms import form_of
from sync_hermes.surfaces.console.rendering import View, redirect

_OWN_PATH = re.compile(r"/(?!/)[\w%/?=&.+~-]*", re.ASCII)
_NOT_FOR_AGENTS = (
    "That is an agent's key, and an agent never signs in. Use a link from "
    "`sync-hermes login-link PERSON`, or a key made with `--human`."
)
_NO_SUCH_KEY = "That key is unknown or revoked. A human key starts with `sync_human_`."


class PublicPages:
    def __init__(self, batcher: ReadBatcher, public_url: str | None) -> None:
        self._batcher, self._public_url = batcher, public_url

    async def by_link(self, request: HttpRequest) -> Response:
        """A GET does not look the link up, so a chat preview cannot use it or learn a name."""
        view = View(Browser(request, self._public_url))
        if request.method != "POST":
            return view.page("link")
        try:
            view.browser.check_origin()
            link = request.path_params["link"]
            return await self._start(view.browser, CredentialKind.LINK, link, _next_page(view))
        except SyncError as refusal:
            view.refuse(refusal)
            return view.page("sign_in", next="/")

    async def by_key(self, request: HttpRequest) -> Response:
        view = View(Browser(request, self._public_url))
        after = _next_page(view)
        if request.method == "POST":
            try:
                view.browser.check_origin()
                async with form_of(self._batcher.bodies, request, None) as form:
                    key = form.fields.get("key", "").strip()
                    return await self._start(view.browser, CredentialKind.KEY, key, after)
            except Unauthenticated:
                view.refuse(Unauthenticated(_NO_SUCH_KEY))
            except SyncError as refusal:
                view.refuse(refusal)
        return view.page("sign_in", next=after)

    async def by_invite(self, request: HttpRequest) -> Response:
        """A GET only reads the invite, so a chat app's preview does not use it up."""
        browser, token = Browser(request, self._public_url), request.path_params["token"]
        operation = SIGN_IN_BY_INVITE if request.method == "POST" else GET_INVITE
        try:
            if operation is SIGN_IN_BY_INVITE:
                browser.check_origin()
            credentials = credentials_from(browser, CredentialKind.INVITE, token, operation.name)
            invitee = await self._batcher.admit(credentials)
            reply = await self._batcher.run(invitee, Request(operation, Input()))
        except SyncError as refusal:
            view = View(browser)
            view.refuse(refusal)
            return view.page("invite", invite=None)
        if operation is SIGN_IN_BY_INVITE:
            return _signed_in(browser, reply, FIRST_PAGE)
        invite, link = (
            OwnInvite.model_validate_json(reply),
            f"{browser.base_url}{JOIN_PATH}/{token}",
        )
        return View(browser, await self._signed_in_caller(browser)).page(
            "invite", invite=invite, link=link
        )

    async def sign_out(self, request: HttpRequest) -> Response:
        browser = Browser(request, self._public_url)
        try:
            with suppress(Unauthenticated):
                caller = await admit(self._batcher, browser)
                ending = Request(SIGN_OUT, {"id": caller.key_id})
                try:
                    async with form_of(self._batcher.bodies, request, caller.person) as form:
                        browser.check_form(form.fields.get("_token", ""))
                except Forbidden as forged:  # The dispatcher audits the refusal, and raises it.
                    ending = Request(SIGN_OUT, forged)
                await self._batcher.run(caller, ending)
        except SyncError as refusal:
            return View(browser).error_page(refusal)
        response = redirect(SIGN_IN_PATH)
        browser.clear_cookie(response, SESSION_COOKIE)
        return response

    async def guide(self, request: HttpRequest) -> Response:
        browser = Browser(request, self._public_url)
        view, url = View(browser, await self._signed_in_caller(browser)), browser.base_url
        return view.page("guide", url=url, mcp_url=url + MCP_PATH)

    async def _signed_in_caller(self, browser: Browser) -> Caller | None:
        with suppress(SyncError):
            return await admit(self._batcher, browser)
        return None

    async def _start(
        self, browser: Browser, form: CredentialKind, secret: str, after: str
    ) -> Response:
        caller = await self._batcher.admit(credentials_from(browser, form, secret, SIGN_IN.name))
        try:
            reply = await self._batcher.run(caller, Request(SIGN_IN, Input()))
        except Forbidden:
            raise Forbidden(_NOT_FOR_AGENTS) from None
        return _signed_in(browser, reply, after)


def _next_page(view: View) -> str:
    wanted = view.query.get("next", "")
    return wanted if _OWN_PATH.fullmatch(wanted) else "/"


def _signed_in(browser: Browser, reply: bytes, after: str) -> Response:
    session, response = StartedSession.model_validate_json(reply), redirect(after)
    lasts = session.expires_at - session.created_at
    browser.set_cookie(response, SESSION_COOKIE, session.token, int(lasts.total_seconds()))
    return response
