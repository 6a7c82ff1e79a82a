"""What needs no session: signing in, signing out, and the install guide."""

import re
from contextlib import suppress

from starlette.requests import Request as HttpRequest
from starlette.responses import Response

from sync_hermes.access.keys import Credential
from sync_hermes.api.fields import Input
from sync_hermes.api.operation import MCP_PATH
from sync_hermes.api.sign_ins import SIGN_IN, SIGN_IN_PATH, SIGN_OUT, StartedSession
from sync_hermes.core.errors import Forbidden, SyncError, Unauthenticated
from sync_hermes.door.door import Request
from sync_hermes.door.lobby import Lobby
from sync_hermes.surfaces.console.browser import SESSION_COOKIE, Browser
from sync_hermes.surfaces.console.endpoint import admit, knock_from
from sync_hermes.surfaces.console.forms import MAX_BODY, form_of
from sync_hermes.surfaces.console.rendering import View, redirect

_OWN_PATH = re.compile(r"/(?!/)[\w%/?=&.+~-]*", re.ASCII)
_NOT_FOR_AGENTS = (
    "That is an agent's key, and an agent never signs in. Use a link from "
    "`sync-hermes login-link PERSON`, or a key made with `--human`."
)
_NO_SUCH_KEY = "That key is unknown or revoked. A human key starts with `sync_human_`."


class Entrance:
    def __init__(self, lobby: Lobby, public_url: str | None) -> None:
        self._lobby, self._public_url = lobby, public_url

    async def by_link(self, request: HttpRequest) -> Response:
        """A GET does not look the link up, so a preview neither spends it nor learns a name."""
        view = View(Browser(request, self._public_url))
        if request.method != "POST":
            return view.page("link")
        try:
            view.browser.check_origin()
            return await self._start(
                view.browser, Credential.LINK, request.path_params["link"], "/"
            )
        except SyncError as refusal:
            view.refuse(refusal)
            return view.page("sign_in", next="/")

    async def by_key(self, request: HttpRequest) -> Response:
        view = View(Browser(request, self._public_url))
        wanted = view.query.get("next", "")
        after = wanted if _OWN_PATH.fullmatch(wanted) else "/"
        if request.method == "POST":
            try:
                view.browser.check_origin()
                key = (await form_of(request, MAX_BODY)).fields.get("key", "").strip()
                return await self._start(view.browser, Credential.KEY, key, after)
            except Unauthenticated:
                view.refuse(Unauthenticated(_NO_SUCH_KEY))
            except SyncError as refusal:
                view.refuse(refusal)
        return view.page("sign_in", next=after)

    async def sign_out(self, request: HttpRequest) -> Response:
        browser = Browser(request, self._public_url)
        try:
            with suppress(Unauthenticated):
                caller = await admit(self._lobby, browser)
                ending = Request(SIGN_OUT, {"id": caller.key_id})
                try:
                    browser.check_form((await form_of(request, MAX_BODY)).fields.get("_token", ""))
                except Forbidden as forged:  # The door audits the refusal, and raises it.
                    ending = Request(SIGN_OUT, forged)
                await self._lobby.run(caller, ending)
        except SyncError as refusal:
            return View(browser).error_page(refusal)
        response = redirect(SIGN_IN_PATH)
        browser.clear_cookie(response, SESSION_COOKIE)
        return response

    async def guide(self, request: HttpRequest) -> Response:
        browser, caller = Browser(request, self._public_url), None
        with suppress(SyncError):
            caller = await admit(self._lobby, browser)
        url = browser.base_url
        return View(browser, caller).page("guide", url=url, mcp_url=url + MCP_PATH)

    async def _start(self, browser: Browser, form: Credential, secret: str, after: str) -> Response:
        caller = await self._lobby.admit(knock_from(browser, form, secret, SIGN_IN.name))
        try:
            reply = await self._lobby.run(caller, Request(SIGN_IN, Input()))
        except Forbidden:
            raise Forbidden(_NOT_FOR_AGENTS) from None
        session, response = StartedSession.model_validate_json(reply), redirect(after)
        lasts = session.expires_at - session.created_at
        browser.set_cookie(response, SESSION_COOKIE, session.token, int(lasts.total_seconds()))
        return response
