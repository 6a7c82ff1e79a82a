"""Against a stand-in that refuses in OpenAI's words."""

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.settings import LlmSettings
from sync_hermes.language.llm import Llm
from tests.support.site import serving


def refused(kind):
    """What the user is told, and the headers that were sent."""
    sent = {}

    async def complete(request):
        sent.update(request.headers)
        return JSONResponse({"error": {"type": kind}}, 429, {"retry-after-ms": "1"})

    with serving(Starlette(routes=[Route("/chat/completions", complete, methods=["POST"])])) as url:
        llm = Llm(LlmSettings(url=url, model="any", key="ours"))
        with pytest.raises(Unavailable) as raised:
            llm.pick("Answer with one letter.", "A or B?", "AB")
    return str(raised.value), sent


def test_an_account_with_no_credit_is_not_told_to_wait():
    assert "no credit" in refused("insufficient_quota")[0]
    assert "Try later" in refused("requests")[0]


def test_what_the_environment_holds_for_another_endpoint_is_not_sent(monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer theirs\nX-Token: theirs")
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "theirs")

    _, sent = refused("requests")

    assert (sent["authorization"], "theirs" in str(sent)) == ("Bearer ours", False)
