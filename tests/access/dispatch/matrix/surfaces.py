"""Each way to reach the service. A surface makes a call, and says how a status shows on it.

`expect` gives an `Effect`, or None where there is no way to try. `call` gives that effect's answer.
"""

import io
import json
import os
import ssl
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import typer

from sync_hermes.access.dispatch.admission import Credentials
from sync_hermes.access.dispatch.dispatcher import Request
from sync_hermes.api.operation import MCP_PATH, SERVICE_KEY_HEADER
from sync_hermes.api.orchestrators import REGISTER_ORCHESTRATOR
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.core.errors import SyncError
from sync_hermes.surfaces.cli import main
from tests.access.dispatch.matrix.expected import (
    ANY_KEY,
    AT_THE_CONSOLE,
    GATED,
    HUMAN,
    LEDGER,
    NO_COMMAND,
    NO_KEY,
    RELAYED,
    UNROUTED,
)

BY_NAME = {operation.name: operation for operation in OPERATIONS}


class Effect(NamedTuple):
    answer: object
    # For its one audit row: the surface, the operation and the status. None is no row.
    logged: tuple[str, str, int] | None = None


def send(client, route, arguments, **options):
    path = route.path.format(**arguments)
    rest = {name: value for name, value in arguments.items() if name not in route.path_arguments}
    place = "json" if route.has_body else "params"
    return client.request(route.method, path, **{place: rest}, **options)


def _bearer(caller):
    return {"Authorization": f"Bearer {caller.key}"} if caller.key else {}


class Rest:
    def __init__(self, site):
        self._http = site.http()

    def expect(self, entry, caller):
        status = entry.status_for(caller)
        if entry.keys in UNROUTED:
            return Effect(404)
        return Effect(status, ("rest", entry.operation, status))

    def call(self, caller, entry, arguments):
        headers = _bearer(caller)
        if route := BY_NAME[entry.operation].route:
            return send(self._http, route, arguments, headers=headers).status_code
        return self._http.post(f"/{entry.operation}", json=arguments, headers=headers).status_code


class Mcp:
    """Plain JSON-RPC, since the SDK's client would connect anew for each caller."""

    def __init__(self, site):
        self._http, self._url = site.http(), site.url + MCP_PATH

    def expect(self, entry, caller):
        # A call that is not a tool is refused before any rule is checked, so only the owner tries
        # it.
        if not entry.tool and caller.key and caller.person != "owner":
            return None
        return self._effect(entry, entry.status_for(caller), "mcp")

    def _effect(self, entry, status, surface):
        if status == 401:  # Refused before the body, which names the tool, is read.
            return Effect(401, (surface, "mcp_request", 401))
        if not entry.tool:
            return Effect("no such tool", (surface, entry.operation, 403))
        return Effect("result" if status == 200 else "error", (surface, entry.operation, status))

    def call(self, caller, entry, arguments):
        response = self._post(
            caller, "tools/call", name=f"sync_{entry.operation}", arguments=arguments
        )
        if not response.is_success:
            return response.status_code
        if error := response.json().get("error"):
            return "no such tool" if error["message"].startswith("There is no tool") else error
        return "error" if response.json()["result"].get("isError") else "result"

    def tools(self, caller):
        response = self._post(caller, "tools/list")
        if not response.is_success:
            return response.status_code
        return {tool["name"] for tool in response.json()["result"]["tools"]}

    def _post(self, caller, method, **params):
        return self._http.post(
            self._url,
            json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params},
            headers={"Accept": "application/json, text/event-stream", **self._keys(caller)},
        )

    def _keys(self, caller):
        return _bearer(caller)


def _service_keys(site):
    """Registers an orchestrator in each tenant, and returns the service keys by tenant."""
    sites = (site, site.beside(tenant="other"))
    url = "http://127.0.0.1:8421"
    return {
        one.settings.tenant: one.operator.call(REGISTER_ORCHESTRATOR, url=url).key for one in sites
    }


class Gated(Rest):
    """Direct calls, in a tenant that has an orchestrator."""

    def __init__(self, site):
        super().__init__(site)
        _service_keys(site)

    def expect(self, entry, caller):
        # If a gated call also names another person, the gate's refusal comes first.
        if entry.keys not in (ANY_KEY, LEDGER) or (
            entry.operation in GATED and "person" in entry.arguments
        ):
            return None
        effect = super().expect(entry, caller)
        is_gated = entry.operation in GATED and caller.kind != "human" and effect.answer == 200
        return Effect(403, ("rest", entry.operation, 403)) if is_gated else effect


class Relayed(Mcp):
    """As an orchestrator calls: with its own key beside the caller's."""

    def __init__(self, site):
        super().__init__(site)
        self._service_keys = _service_keys(site)

    def expect(self, entry, caller):
        as_relayed = entry._replace(
            keys={RELAYED: ANY_KEY, HUMAN: NO_KEY}.get(entry.keys, entry.keys)
        )
        return (
            self._effect(entry, as_relayed.status_for(caller), "orchestrator")
            if entry.tool
            else None
        )

    def _keys(self, caller):
        return {
            SERVICE_KEY_HEADER: self._service_keys[caller.tenant or "default"],
            **_bearer(caller),
        }


class CommandLine:
    """The real entry point, in this process, with SYNC_URL and SYNC_API_KEY."""

    def __init__(self, site):
        self._url, self._file = site.url, site.settings.home.parent / "argument.json"
        self._commands = typer.main.get_command(main.command_line())  # Slow, so built once.

    def expect(self, entry, caller):
        status = entry.status_for(caller)
        if entry.command is NO_COMMAND:
            return None
        if entry.keys == NO_KEY:  # It has no route to call, and must not open the store instead.
            return Effect("for the operator")
        return Effect("done" if status == 200 else "refused", ("rest", entry.operation, status))

    def call(self, caller, entry, arguments):
        words = [self._filled(word, arguments) for word in entry.command.split()]
        # With no key at all, a command would stop before it reached the service.
        code, printed = self._run([*words, "--json"], caller.key or "no-such-key")
        if code == 0:
            json.loads(printed)
            return "done"
        # Python writes a text to standard error, and exits 1.
        if isinstance(code, str) and not printed:
            return "for the operator" if code.startswith("Error: Only the operator") else "refused"
        return code, printed

    def _filled(self, word, arguments):
        if not word.startswith("@"):
            return word.format(**arguments)
        content = arguments[word[1:]] if word[1:] else arguments
        self._file.write_text(content if isinstance(content, str) else json.dumps(content))
        return str(self._file)

    def _run(self, words, key):
        with (
            patch.dict(os.environ, SYNC_URL=self._url, SYNC_API_KEY=key),
            patch.object(sys, "argv", ["sync-hermes", *words]),
            patch.multiple(main, command_line=lambda: self._commands, tune_process=lambda: None),
            # Most of a call's time would go on reading certificates, which plain HTTP never uses.
            patch.object(ssl.SSLContext, "load_verify_locations", lambda *_, **__: None),
            redirect_stdout(io.StringIO()) as printed,
            redirect_stderr(io.StringIO()),
        ):
            try:
                main.main()
            except SystemExit as end:
                return end.code, printed.getvalue()
        raise AssertionError("The command did not exit.")


class Dispatcher:
    """What any surface would get if it passed on an operation that has no route."""

    def __init__(self, site):
        self._dispatcher = site.service.dispatcher

    def expect(self, entry, caller):
        status = entry.status_for(caller)
        is_for_it = entry.keys in (NO_KEY, AT_THE_CONSOLE)
        return Effect(status, ("any", entry.operation, status)) if is_for_it else None

    def call(self, caller, entry, arguments):
        [admitted] = self._dispatcher.admit(
            [Credentials(caller.key or "", "", "any", entry.operation)]
        )
        if isinstance(admitted, SyncError):
            return admitted.status
        try:
            self._dispatcher.run(admitted, Request(BY_NAME[entry.operation], arguments))
        except SyncError as refusal:
            return refusal.status
        return 200


SURFACES = (Rest, Mcp, CommandLine, Dispatcher, Gated, Relayed)
