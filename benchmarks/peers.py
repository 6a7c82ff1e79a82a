"""A profile read against mem0's read of 200 items, and over MCP against an empty tool.

    python -m benchmarks.peers --mem0-python PATH [--database-url postgresql://...]

PATH is the Python of an environment with `mem0ai`. `wrk` must be on the PATH.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path

import httpx2

from benchmarks.serving import command, serving
from benchmarks.speed import load
from sync_hermes.api.operation import MCP_PATH, PREFIX

ROUNDS, TOOL, REVISION = 5, "sync_get_profile", "2026-07-28"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


def median_read(url: str, key: str) -> float:
    connection, times = HTTPConnection(url.removeprefix("http://")), []
    for _ in range(200):
        started = time.perf_counter()
        connection.request("GET", f"{PREFIX}/profile", headers={"Authorization": f"Bearer {key}"})
        reply = connection.getresponse()
        assert reply.status == 200
        json.loads(reply.read())
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def against_mem0(url: str, key: str, python: str, folder: str) -> None:
    with subprocess.Popen(
        [python, Path(__file__).with_name("mem0_read.py"), folder], **PIPES
    ) as it:
        pairs = []
        for _ in range(ROUNDS):
            print(file=it.stdin, flush=True)
            theirs = float(it.stdout.readline())
            pairs.append((median_read(url, key) * 1000, theirs * 1000))
    report("A read, in ms, against mem0's", pairs)


def against_an_empty_tool(url: str, key: str, script: Path) -> None:
    about = "io.modelcontextprotocol/"
    meta = {f"{about}protocolVersion": REVISION, f"{about}clientCapabilities": {}}
    call = {"name": TOOL, "arguments": {}, "_meta": meta}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    headers = {
        "Authorization": f"Bearer {key}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        "MCP-Protocol-Version": REVISION,
        "Mcp-Method": "tools/call",
        "Mcp-Name": TOOL,
    }
    lines = [f'wrk.headers["{name}"] = "{value}"' for name, value in headers.items()]
    script.write_text("\n".join([*lines, 'wrk.method = "POST"', f"wrk.body = [[{body}]]"]))
    with subprocess.Popen([sys.executable, "-m", "benchmarks.empty_tool"], **PIPES) as floor:
        try:
            urls = (url + MCP_PATH, floor.stdout.readline().strip())
            for one in urls:  # MCP says 200 to a failed call too.
                answer = httpx2.post(one, headers=headers, content=body, timeout=60).json()
                assert not answer["result"].get("isError"), answer
            pairs = [[load(one, script, 3)[0] for one in urls] for _ in range(ROUNDS)]
        finally:
            floor.terminate()
    report("MCP calls a second, against an empty tool's", pairs)


def report(what: str, pairs: list) -> None:
    ours, theirs = (statistics.median(pair[side] for pair in pairs) for side in (0, 1))
    ratios = [one / other for one, other in pairs]
    print(
        f"{what}: {ours:,.2f} and {theirs:,.2f}. "
        f"Ratio {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--database-url", default="")
    parser.add_argument("--mem0-python", required=True)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SYNC_HOME=folder, SYNC_URL="", SYNC_RATE_LIMIT="100000000")
        os.environ.update(SYNC_DATABASE_URL=options.database_url, SYNC_TENANT=Path(folder).name)
        command("import", options.data / "choices/gnars.csv", "--team", "gnars")
        command("eval", "--team", "gnars")  # So that no replay runs beside the reads.
        key = command("key", "create", "v001")
        with serving() as url:
            against_mem0(url, key, options.mem0_python, folder)
            against_an_empty_tool(url, key, Path(folder, "call.lua"))


if __name__ == "__main__":
    main()
