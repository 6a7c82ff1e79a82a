"""An orchestrator for one test, and callers of it."""

import asyncio
import json
import time
import uuid
from contextlib import contextmanager
from functools import cache

import httpx
import httpx2
from a2a.client import ClientConfig, create_client

from sync_hermes.api.orchestrators import REGISTER_ORCHESTRATOR
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.settings import Settings
from sync_hermes.surfaces.orchestrator.a2a.application import create_application
from sync_hermes.surfaces.orchestrator.home import OrchestratorHome
from sync_hermes.surfaces.orchestrator.reasoning import Reasoner
from sync_hermes.surfaces.orchestrator.responder import SkillResponder
from sync_hermes.surfaces.orchestrator.routing import Router
from tests.support.site import serving


@cache
def shared_router():
    """It takes seconds to fit."""
    return Router(Embedder(Settings.from_environment().model_dir))


def new_home(site, folder, url="http://127.0.0.1:8421"):
    issued = site.operator.call(REGISTER_ORCHESTRATOR, url=url)
    home = OrchestratorHome.at(folder)
    home.write(site.url, issued.key, issued.id)
    return home


@contextmanager
def orchestrator(home, responder=None, **options):
    """In this process. Gives its URL."""
    responder = responder or SkillResponder(shared_router(), Reasoner(home, home.read()))
    with serving(create_application(home.service(), responder, **options)) as url:
        yield url


class Agent:
    """Speaks JSON-RPC by hand, as Hermes's own client does."""

    def __init__(self, url, key):
        self.url, self.key = url, key
        self._headers = {"Authorization": f"Bearer {key}", "A2A-Version": "1.0"}

    def post(self, method, params, **headers):
        call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return _http().post(self.url, json=call, headers=self._headers | headers)

    def call(self, method, **params):
        """The result, or else the error's code."""
        reply = self.post(method, params).raise_for_status().json()
        return reply["error"]["code"] if "error" in reply else reply["result"]

    def send(self, *parts, configuration=None, **fields):
        sent = message(*parts, **fields)
        result = self.call("SendMessage", message=sent, configuration=configuration or {})
        return result if isinstance(result, int) else result.get("task") or result["message"]

    def use(self, skill, wait=True, **args):
        call = {"data": {"skill": skill, "args": args}}
        return self.send(call, configuration={"returnImmediately": not wait})

    def events(self, method, **params):
        call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        with _http().stream("POST", self.url, json=call, headers=self._headers) as response:
            for line in response.iter_lines():
                if line.startswith("data:"):
                    yield json.loads(line.removeprefix("data:"))["result"]

    def once_it_is(self, task, state):
        return eventually(
            lambda: state_of(now := self.call("GetTask", id=task["id"])) == state and now
        )


@cache
def _http():
    return httpx2.Client(timeout=120, limits=httpx2.Limits(max_keepalive_connections=0))


def message(*parts, **fields):
    parts = [{"text": part} if isinstance(part, str) else part for part in parts]
    return {"messageId": str(uuid.uuid4()), "role": "ROLE_USER", "parts": parts, **fields}


def state_of(task):
    return task["status"]["state"].removeprefix("TASK_STATE_").lower()


def _parts(answer):
    if "status" not in answer:
        return answer["parts"]
    return (answer.get("artifacts") or [answer["status"]["message"]])[0]["parts"]


def text_in(answer):
    return _parts(answer)[0]["text"]


def data_in(answer):
    return _parts(answer)[1]["data"]


def eventually(look, seconds=90):
    until = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < until, "it never happened"
        time.sleep(0.05)
    return found


def with_official_client(url, key, act, **config):
    async def session():
        async with httpx.AsyncClient(
            headers={"Authorization": f"Bearer {key}"}, timeout=120
        ) as http:
            return await act(await create_client(url, ClientConfig(httpx_client=http, **config)))

    return asyncio.run(session())
