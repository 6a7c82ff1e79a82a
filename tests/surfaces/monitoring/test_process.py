"""Logging, shutdown and multiple workers, with the real `serve` command."""

import json
import os
import re
import signal
import socket
from pathlib import Path

from sync_hermes.api.operation import MCP_PATH, PREFIX
from tests.support.processes import running, wait_for

KEY = "m" * 32

# The real command, with one buggy handler that tries to leak the request in every way that it can.
WITH_A_BUG = """
import logging, threading, warnings
from sync_hermes.access.dispatch.dispatcher import Dispatcher
from sync_hermes.surfaces.cli.main import main

def run(dispatcher, caller, request, sound=Dispatcher.run):
    if "zanzibar" not in str(request.arguments):
        return sound(dispatcher, caller, request)
    words = str(request.arguments)
    logging.getLogger("a.library").error(f"Cannot read {words}")
    warnings.warn(words)
    thread = threading.Thread(target=int, args=[words])
    thread.start()
    thread.join()
    try:
        int(words)
    except ValueError as error:
        raise ExceptionGroup(words, [KeyError(words)]) from error

Dispatcher.run = run
main()
"""


def test_the_log_is_json_with_request_ids_and_nothing_that_a_caller_sent(sqlite_site):
    member, key = sqlite_site.member("member"), sqlite_site.key("member")
    env = sqlite_site.environment() | {"SYNC_LOG_LEVEL": "info"}
    tool = {"name": "sync_get_profile", "arguments": {"situation": "zanzibar"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}
    member.headers["Accept"] = "application/json, text/event-stream"

    with running("serve", env=env, program=("-c", WITH_A_BUG)) as server:
        read = server.get(f"{PREFIX}/profile", key)
        failed = server.get(f"{PREFIX}/profile?situation=zanzibar", key)
        for path in ("/join/zanzibar", "/sign-in/zanzibar", "/zanzibar?zanzibar"):
            server.get(path)
        over_mcp = member.post(server.url + MCP_PATH, json=call)
        member.post(server.url + MCP_PATH, json={"zanzibar": key})
        server.stop()
        log, printed = server.log(), server.printed()

    def about(response):
        return [one for one in log if one.get("request_id") == response.headers["X-Request-Id"]]

    assert "zanzibar" not in printed
    assert key not in printed
    [line] = about(read)
    assert (line["level"], line["route"], line["status"]) == ("info", f"{PREFIX}/profile", 200)
    ended, cause = about(failed)
    assert (ended["level"], ended["status"], failed.status_code) == ("error", 500, 500)
    assert [one["type"] for one in cause["errors"]] == ["ExceptionGroup", "KeyError", "ValueError"]
    assert cause["errors"][0]["frames"][-1].endswith(" in run")
    assert any("errors" in one for one in about(over_mcp))
    assert {"a.library", "py.warnings"} <= {one["logger"] for one in log}
    assert "A thread failed." in [one["message"] for one in log]


def test_at_sigterm_it_is_not_ready_finishes_the_call_in_flight_and_exits_0(sqlite_site):
    sqlite_site.member("member")
    body = json.dumps({"team": "crew", "title": "In flight"}).encode()
    head = (
        f"POST {PREFIX}/tasks HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
        f"Authorization: Bearer {sqlite_site.key('member', human=True)}\r\n\r\n"
    )
    env = sqlite_site.environment() | {"SYNC_DRAIN_SECONDS": "3"}

    with (
        running("serve", env=env) as server,
        socket.create_connection(("127.0.0.1", server.port)) as slow,
    ):
        slow.sendall(head.encode() + body[:5])
        assert server.status("/readyz") == 200
        server.process.terminate()
        wait_for(lambda: server.status("/readyz") != 200)
        assert "shutting down" in server.get("/readyz").json()["detail"]
        wait_for(lambda: server.status("/healthz") is None)
        slow.sendall(body[5:])

        assert slow.recv(100).startswith(b"HTTP/1.1 200")
        assert (server.process.wait(60), server.log()) == (0, [])
    assert sqlite_site.sql("SELECT title FROM tasks") == [("In flight",)]


def test_metrics_are_the_sum_of_all_workers_the_dead_ones_too(sqlite_site):
    env = sqlite_site.environment() | {"SYNC_METRICS_KEY": KEY}

    def counted():
        text = server.get("/metrics", KEY).text
        return sum(map(float, re.findall(r"^sync_http_requests_total{.*} (\S+)$", text, re.M)))

    with running("serve", "--workers", 2, env=env) as server:
        first, second = server.workers()
        environment = Path(f"/proc/{first}/environ").read_text()
        folder = Path(re.findall("PROMETHEUS_MULTIPROC_DIR=([^\0]+)", environment)[0])
        for paused in (second, first):  # Pause each worker in turn, so that the other answers.
            os.kill(paused, signal.SIGSTOP)
            for _ in range(3):
                server.get("/absent")
            both = counted()
            os.kill(paused, signal.SIGCONT)
        os.kill(first, signal.SIGKILL)

        assert (both, counted(), server.stop()) == (6, 6, 0)
    assert not folder.exists()
