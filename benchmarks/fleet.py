"""How long a ready task waits for its claim, in a fleet of simulated workers.

    python -m benchmarks.fleet --database-url postgresql:///test [--workers 200] [--rate 5]

Each worker has its own key and connection, and calls a real server as `fleet work` does, at the
roster's default pace. Only the run is simulated: it sleeps. The times are the ledger's own.
"""

import argparse
import http.client
import json
import os
import random
import statistics
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.serving import serving
from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY
from sync_hermes.api.fleet.roster import APPLY_ROSTER, Timing
from sync_hermes.api.ledger.tasks import GET_TASK
from sync_hermes.api.operation import PREFIX
from sync_hermes.app.service import Service
from sync_hermes.core.settings import Settings
from tests.support.stores import empty_schema

AIM_SECONDS = 1
RUN_SECONDS = 5


class Caller:
    """Uses the standard library's HTTP client, which leaves most of the CPU to the server."""

    def __init__(self, url: str, key: str) -> None:
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self.seconds: list[float] = []

    def post(self, path: str, **body: object) -> dict:
        began = time.perf_counter()
        self._connection.request("POST", PREFIX + path, json.dumps(body), self._headers)
        reply = self._connection.getresponse()
        content = reply.read()
        assert reply.status == 200, content
        self.seconds.append(time.perf_counter() - began)
        return json.loads(content)

    def pause(self, seconds: float) -> None:
        if seconds > 4:  # The server would close the idle connection meanwhile.
            self._connection.close()
        time.sleep(seconds)


def work(caller: Caller, seed: int, over: threading.Event, done: list[str]) -> None:
    chance, poll, revision = random.Random(seed), Timing().poll_seconds, None
    time.sleep(chance.uniform(0, poll))
    while not over.is_set():
        orders = caller.post("/team/crew/fleet/check-in", revision=revision, wants_work=True)
        revision = orders["revision"]
        if not (task := orders["task"]):
            caller.pause(poll * chance.uniform(0.5, 1.5))
            continue
        path, lease = f"/tasks/{task['id']}", orders["lease"]
        run = {"id": f"{chance.getrandbits(128):032x}", "task": task["id"], "tokens_in": 1_000}
        caller.post(f"{path}/heartbeat", lease=lease)
        caller.post("/team/crew/fleet/check-in", revision=revision, run=run)
        caller.pause(RUN_SECONDS * chance.uniform(0.5, 1.5))
        caller.post(f"{path}/output", lease=lease, text="x" * 2_000, kind="log", summary="Done.")
        caller.post(f"{path}/submit", lease=lease)
        done.append(task["id"])


def measure(settings: Settings, workers: int, kinds: int, rate: float, seconds: int) -> None:
    with Service(settings) as service:
        call, chance = service.as_operator().call, random.Random(0)
        call(ADD_MEMBER, team="crew", person="boss", role="admin")
        agents = {
            f"w{n}": {"harnesses": ["plain"], "capabilities": [f"c{n % kinds}"]}
            for n in range(workers)
        }
        declared = {"harnesses": {"plain": {"command": ["true"]}}, "agents": agents}
        call(APPLY_ROSTER, team="crew", roster=declared | {"budget": {"tokens": 10**12}})
        keys = [call(CREATE_KEY, person=name, scopes=["ledger"]).key for name in ("boss", *agents)]
        with serving() as url:
            boss, *callers = (Caller(url, key) for key in keys)
            over, done, asked = threading.Event(), [], []
            threads = [
                threading.Thread(target=work, args=(caller, seed, over, done))
                for seed, caller in enumerate(callers)
            ]
            for thread in threads:
                thread.start()
            time.sleep(6)
            until = time.monotonic() + seconds
            while time.monotonic() < until:
                terms = {"capabilities": [f"c{chance.randrange(kinds)}"], "requires_review": False}
                asked.append(boss.post("/tasks", team="crew", title="Work", **terms)["id"])
                time.sleep(chance.expovariate(rate))
            while len(done) < len(asked) and time.monotonic() < until + 60:
                time.sleep(0.5)
            over.set()
            for thread in threads:
                thread.join()
        histories = [call(GET_TASK, id=id_).history for id_ in asked]
    assert Counter(done) == Counter(asked), "a task was left, or done twice"
    waits = [(claimed.at - created.at).total_seconds() for created, claimed, *_ in histories]
    median, slow = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    one_call = statistics.median(one for caller in callers for one in caller.seconds)
    verdict = "met" if median < AIM_SECONDS else "MISSED"
    print(
        f"{workers} workers of {kinds} kinds, {len(asked)} tasks: ready to claimed in a median of "
        f"{median:.3f} s ({verdict}), 95% within {slow:.3f} s. A call: {one_call * 1e3:.1f} ms."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--database-url", required=True, help="A schema is made there, and dropped."
    )
    parser.add_argument("--workers", type=int, default=200)
    parser.add_argument("--kinds", type=int, default=10, help="Each task suits one kind of worker.")
    parser.add_argument("--rate", type=float, default=5, help="Tasks a second.")
    parser.add_argument("--seconds", type=int, default=30)
    given = parser.parse_args()
    os.environ["SYNC_TEST_POSTGRESQL_URL"] = given.database_url
    with tempfile.TemporaryDirectory() as home, empty_schema() as url:
        url = url.replace("commit%3Doff", "commit%3Don")  # The tests' schemas wait for no disk.
        os.environ.update(SYNC_HOME=home, SYNC_DATABASE_URL=url)
        measure(Settings(Path(home), url), given.workers, given.kinds, given.rate, given.seconds)


if __name__ == "__main__":
    main()
