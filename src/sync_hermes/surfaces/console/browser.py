"""Browser security: response headers, cookies, and checks against cross-site requests."""

import hashlib
import hmac
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response

from sync_hermes.core.errors import Forbidden

SESSION_COOKIE = "sync_session"
DONE_COOKIE = "sync_done"  # Names the action that just succeeded, for the next page.

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Browser:
    def __init__(self, request: Request, public_url: str | None) -> None:
        self.request = request
        self.base_url = public_url or str(request.base_url).rstrip("/")
        self.session = request.cookies.get(SESSION_COOKIE, "")

    @property
    def form_token(self) -> str:
        """The CSRF token. It is derived from the session cookie, so nothing has to be stored."""
        return hmac.new(self.session.encode(errors="replace"), b"form", hashlib.sha256).hexdigest()

    def check_origin(self) -> None:
        """Rejects a request from another site.

        A client that sends no origin is not a browser, so it cannot be tricked into a request, and
        is let through.
        """
        headers = self.request.headers
        if site := headers.get("sec-fetch-site"):
            is_own = site in ("same-origin", "none")
        else:
            hosts = (headers.get("host"), urlsplit(self.base_url).netloc)
            is_own = "origin" not in headers or headers["origin"].partition("://")[2] in hosts
        if not is_own:
            raise Forbidden("This form was sent from another site, so nothing was done.")

    def check_form(self, token: str) -> None:
        self.check_origin()
        if not hmac.compare_digest(token.encode(errors="replace"), self.form_token.encode()):
            raise Forbidden("This form is not of your present session. Send it again.")

    def set_cookie(self, response: Response, name: str, value: str, seconds: int) -> None:
        # SameSite=Lax keeps a person signed in when they follow a link from a chat. That is safe
        # because no GET changes anything.
        is_secure = self.base_url.startswith("https:") or self.request.url.scheme == "https"
        response.set_cookie(name, value, seconds, secure=is_secure, httponly=True, samesite="lax")

    def clear_cookie(self, response: Response, name: str) -> None:
        if name in self.request.cookies:
            self.set_cookie(response, name, "", 0)
