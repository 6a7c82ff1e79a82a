"""A structured read over A2A, against the same call made over MCP.

    python -m benchmarks.a2a [--database-url postgresql://...]

One client makes the two calls in turn, each on a kept connection. MCP is at its fastest revision,
with no handshake. A database given must be a scratch one.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx2

from benchmarks.serving import command, serving
from sync_hermes.api.operation import MCP_PATH
from sync_hermes.api.registry import A2A_SKILLS

READS = {
    "get_user_profile": {},
    "get_team_alignment": {"team": "gnars"},
    "get_fault_lines": {"team": "gnars"},
    "query_decision_history": {"team": "gnars"},  # Of an empty log: all overhead.
}
REVISION = "2026-07-28"

Call = Callable[[], object]


def rpc(http: httpx2.Client, url: str, method: str, params: dict, headers: dict) -> dict:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return http.post(url, json=request, headers=headers).json()["result"]


def over_mcp(http: httpx2.Client, url: str, skill: str) -> Call:
    name = A2A_SKILLS[skill].tool_name
    meta = {
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"name": name, "arguments": READS[skill], "_meta": meta}
    headers = {"MCP-Protocol-Version": REVISION, "Mcp-Method": "tools/call", "Mcp-Name": name}
    return lambda: rpc(http, url + MCP_PATH, "tools/call", params, headers)["structuredContent"]


def over_a2a(http: httpx2.Client, url: str, skill: str) -> Call:
    part = {"data": {"skill": skill, "args": READS[skill]}}
    params = {"message": {"messageId": "m", "role": "ROLE_USER", "parts": [part]}}

    def call() -> object:
        answer = rpc(http, url, "SendMessage", params, {"A2A-Version": "1.0"})["message"]
        return answer["parts"][1]["data"]["result"]

    return call


def medians(calls: list[Call], times: int) -> list[float]:
    """Returns each call's median time in ms.

    The calls alternate, so that noise affects all alike.
    """
    taken: list[list[float]] = [[] for _ in calls]
    for _ in range(times):
        for call, seconds in zip(calls, taken, strict=True):
            started = time.perf_counter()
            call()
            seconds.append(time.perf_counter() - started)
    return [statistics.median(seconds) * 1e3 for seconds in taken]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--database-url", default="")
    parser.add_argument("--times", type=int, default=500)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SYNC_HOME=folder, SYNC_URL="", SYNC_RATE_LIMIT="100000000")
        os.environ.update(SYNC_DATABASE_URL=options.database_url, SYNC_TENANT=Path(folder).name)
        command("import", options.data / "choices/gnars.csv", "--team", "gnars")
        command("task", "run-jobs")
        key = command("key", "create", "v001", "--human")  # Not gated, so it can make both calls.
        headers = {
            "Authorization": f"Bearer {key}",
            "Accept": "application/json, text/event-stream",
        }
        home = str(Path(folder, "orchestrator"))
        with serving() as service, httpx2.Client(headers=headers, timeout=60) as http:
            command("orchestrator", "init", "--home", home, "--url", service)
            with serving("orchestrator", "serve", "--home", home) as orchestrator:
                for skill in READS:
                    calls = [over_mcp(http, service, skill), over_a2a(http, orchestrator, skill)]
                    medians(calls, options.times // 2)  # While both warm up.
                    mcp, a2a = medians(calls, options.times)
                    print(f"{skill:<24} MCP {mcp:.1f} ms, A2A {a2a:.1f} ms: {a2a / mcp:.1f} times")


if __name__ == "__main__":
    main()
