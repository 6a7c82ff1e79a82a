"""The console's routes, and its error page."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from sync_hermes.access.dispatch.read_batcher import ReadBatcher
from sync_hermes.api.invites import JOIN_PATH
from sync_hermes.api.sign_ins import SIGN_IN_PATH
from sync_hermes.core.errors import NotFound, SyncError
from sync_hermes.surfaces.console.browser import Browser
from sync_hermes.surfaces.console.endpoint import Endpoint, name_of
from sync_hermes.surfaces.console.pages import PAGES
from sync_hermes.surfaces.console.public_pages import PublicPages
from sync_hermes.surfaces.console.rendering import STATIC, View
from sync_hermes.surfaces.http import problems


def routes(batcher: ReadBatcher, public_url: str | None) -> list[BaseRoute]:
    public = PublicPages(batcher, public_url)
    messages = {
        name_of(action, name): action.done
        for page in PAGES
        for name, action in page.actions.items()
    }
    return [
        *(
            Route(
                page.path,
                Endpoint(page, batcher, public_url, messages).answer,
                methods=["GET", "POST"] if page.actions else ["GET"],
            )
            for page in PAGES
        ),
        Route(SIGN_IN_PATH, public.by_key, methods=["GET", "POST"]),
        Route(f"{SIGN_IN_PATH}/{{link}}", public.by_link, methods=["GET", "POST"]),
        Route(f"{JOIN_PATH}/{{token}}", public.by_invite, methods=["GET", "POST"]),
        Route("/sign-out", public.sign_out, methods=["POST"]),
        Route("/docs/agent-skill", public.guide),
        Mount("/static", StaticFiles(directory=STATIC)),
    ]


async def on_error(request: Request, error: Exception) -> Response:
    """Gives a browser an HTML page for a 404 or a 500. All else gets a JSON problem document."""
    wants_a_page = "text/html" in request.headers.get("accept", "")
    if wants_a_page and not request.url.path.startswith("/api/"):
        view = View(Browser(request, None))
        if not isinstance(error, HTTPException):
            return view.error_page(SyncError(problems.FAILED))
        if error.status_code == NotFound.status:
            return view.error_page(NotFound("There is no such page."))
    return await problems.on_error(request, error)
