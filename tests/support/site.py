"""A real service for one test: its store, its operator, and a server on a loopback port."""

import asyncio
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import httpx2
import mcp
import uvicorn
from mcp.client.streamable_http import streamable_http_client
from sqlalchemy import text

from sync_hermes.access.dispatch.admission import Credentials
from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY
from sync_hermes.api.audit import LIST_AUDIT
from sync_hermes.api.choices import RECORD_CHOICES
from sync_hermes.api.client import Client
from sync_hermes.api.operation import MCP_PATH, PREFIX
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.app.service import InProcess, Service
from sync_hermes.core.schema import metadata
from sync_hermes.core.sockets import listen
from sync_hermes.surfaces.http.addresses import Addresses
from sync_hermes.surfaces.http.application import create_application
from tests.support.forked import can_fork, run_forked
from tests.support.ports import free_port

_COMMAND_SECONDS = 240


class MovableClock:
    def __init__(self):
        self._ahead = timedelta()
        self._stopped_at = None

    def __call__(self):
        return (self._stopped_at or datetime.now(UTC)) + self._ahead

    def stop(self):
        self._stopped_at = datetime.now(UTC)

    def advance(self, seconds):
        self._ahead += timedelta(seconds=seconds)


class Site:
    def __init__(self, settings, stack):
        self.settings = settings
        self.clock = MovableClock()
        self._stack = stack
        self.service = stack.enter_context(Service(settings, self.clock))
        self.operator = self.service.as_operator()
        self._url = None

    def beside(self, **settings):
        """Another process's view of the same store, or with other settings."""
        return Site(replace(self.settings, **settings), self._stack)

    @property
    def url(self):
        self._url = self._url or self.serve(Addresses())
        return self._url

    def serve(self, addresses):
        return self._stack.enter_context(serving(create_application(self.service, addresses)))

    def closing(self, thing):
        return self._stack.enter_context(thing)

    def record(self, rows, team="crew", **arguments):
        return self.operator.call(RECORD_CHOICES, team=team, choices=rows, **arguments)

    def profile(self, person, **arguments):
        return self.operator.call(GET_PROFILE, person=person, **arguments)

    def audit(self, **filters):
        return self.operator.call(LIST_AUDIT, **filters).entries

    def key(self, person, human=False, scopes=()):
        return self.operator.call(CREATE_KEY, person=person, human=human, scopes=scopes).key

    def agent(self, person, role=None, team="crew"):
        """A client of the dispatcher itself, with a new ledger key of theirs."""
        self.operator.call(ADD_MEMBER, team=team, person=person, role=role)
        return self.as_holder_of(self.key(person, scopes=["ledger"]))

    def as_holder_of(self, key):
        [caller] = self.service.dispatcher.admit([Credentials(key, "", "rest", "test")])
        return Client(InProcess(self.service.dispatcher, caller))

    def http(self, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        client = httpx2.Client(base_url=self.url + PREFIX, headers=headers, timeout=60)
        return self.closing(client)

    def member(self, person, role=None, team="crew", human=True):
        """An HTTP client with a new key of theirs."""
        self.operator.call(ADD_MEMBER, team=team, person=person, role=role)
        return self.http(self.key(person, human))

    def sql(self, statement):
        with self.service.database.connect() as db:
            result = db.execute(text(statement))
            rows = result.all() if result.returns_rows else None
            db.commit()
        return rows

    def dump(self, but=()):
        """All that the store holds, as text."""
        tables = [self.sql(f"SELECT * FROM {name}") for name in metadata.tables if name not in but]
        return "\n".join(repr(tuple(row)) for rows in tables for row in rows)

    def environment(self):
        settings = self.settings
        variables = {"SYNC_HOME": str(settings.home), "SYNC_RATE_LIMIT": str(settings.rate_limit)}
        return variables | {"SYNC_DATABASE_URL": settings.database_url or ""}


@contextmanager
def serving(application):
    server = uvicorn.Server(uvicorn.Config(application, log_level="warning"))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def command(*arguments, env=None, check=True, **options):
    """Runs `sync-hermes` in a process of its own."""
    arguments, env = list(map(str, arguments)), {**os.environ, **(env or {})}
    if can_fork(env, options):
        done = run_forked(arguments, env, _COMMAND_SECONDS, **options)
    else:
        done = subprocess.run(
            [sys.executable, "-m", "sync_hermes", *arguments],
            env=env,
            capture_output=True,
            encoding="utf-8",
            timeout=_COMMAND_SECONDS,
            **({"input": ""} | options),
        )
    assert "Traceback" not in done.stderr, done.stderr
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def command_json(*arguments, **options):
    return json.loads(command(*arguments, "--json", **options).stdout)


@contextmanager
def server_process(*arguments, env, port=None):
    """Runs `serve` or `demo`. Gives the process and its URL, once it answers."""
    port = port or free_port()
    process = subprocess.Popen(
        [sys.executable, "-m", "sync_hermes", *arguments, "--port", str(port)],
        env={**os.environ, **env},
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    url = f"http://127.0.0.1:{port}"
    try:
        while not _answers(url):
            assert process.poll() is None, "the server exited"
            time.sleep(0.05)
        yield process, url
    finally:
        process.terminate()
        process.communicate(timeout=60)


def _answers(url):
    try:
        return httpx2.get(f"{url}/healthz", timeout=120).is_success
    except httpx2.ConnectError:
        return False


def over_mcp(url, key, act, mode="auto", headers=None):
    """Gives what `act` returns for a connected client of the official SDK."""

    async def session():
        sent = {"Authorization": f"Bearer {key}", **(headers or {})}
        async with httpx2.AsyncClient(headers=sent, timeout=60) as http:
            transport = streamable_http_client(url + MCP_PATH, http_client=http)
            async with mcp.Client(transport, mode=mode) as client:
                return await act(client)

    return asyncio.run(session())


def call_tool(url, key, name, arguments=None, **options):
    return over_mcp(url, key, lambda client: client.call_tool(name, arguments or {}), **options)
