"""The five views of uberx.csv over HTTP: once computed, and recomputed after one new choice.

    python -m benchmarks.team_views [--database-url postgresql://...]

Memory is read from /proc, so it needs Linux. A database given must be a scratch one.
"""

import argparse
import os
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx2

from benchmarks.serving import serving
from sync_hermes.api import team_views as api
from sync_hermes.api.access import CREATE_KEY, GET_IDENTITY
from sync_hermes.api.choices import RECORD_CHOICES
from sync_hermes.api.client import Client
from sync_hermes.api.http import HttpTransport
from sync_hermes.api.trust import GET_TRUST_RECOMMENDATION
from sync_hermes.app.service import Service
from sync_hermes.core.settings import Settings
from sync_hermes.people.choices.readers import read_path

TEAM = "uberx"
READS = 50
CHANGES = 3

QUESTION = {"question": "Should ride-sharing drivers have to insure their passengers?"}
VIEWS = {
    "Alignment": (api.GET_TEAM_ALIGNMENT, {}),
    "Voice equity": (api.GET_VOICE_EQUITY, {}),
    "Fault lines": (api.GET_FAULT_LINES, {}),
    "Relevant voices": (api.FIND_RELEVANT_VOICES, QUESTION),
    "Trust": (GET_TRUST_RECOMMENDATION, QUESTION),
}


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def read_times(call: Callable[[], object]) -> str:
    times = [1000 * seconds(call) for _ in range(READS)]
    return f"{statistics.median(times):.1f} | {max(times):.1f}"


def server_peak() -> float:
    """Returns the server's peak memory in MB. The server is this process's only child."""
    [pid] = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def imported(path: Path) -> tuple[str, Iterator[dict[str, str]]]:
    """The agent key of the most active member, and choices that they have yet to make."""
    rows = read_path(path).rows
    [(person, _)] = Counter(row.person for row in rows).most_common(1)
    with Service(Settings.from_environment()) as service:
        operator = service.as_operator()
        operator.call(RECORD_CHOICES, team=TEAM, choices=rows)
        key = operator.call(CREATE_KEY, person=person).key
    other = {"Agree": "Disagree", "Disagree": "Agree", "Pass": "Agree"}
    return key, (
        {"person": person, "scenario": row.scenario_id, "choice": other[row.choice]}
        for row in rows
        if row.person == person
    )


def measure(view: str, key: str, choices: Iterator[dict[str, str]]) -> None:
    """Measures one view on a new server, so that the peak memory is this view's."""
    operation, arguments = VIEWS[view]
    with serving() as url, closing(HttpTransport(url, key)) as transport:
        client = Client(transport)
        client.call(GET_IDENTITY)  # Waits until the server has started.
        ask = partial(client.call, operation, team=TEAM, **arguments)
        again = []
        for _ in range(CHANGES):
            with Service(Settings.from_environment()) as service:
                made = service.as_operator().call(
                    RECORD_CHOICES, team=TEAM, choices=[next(choices)]
                )
            assert not made.unchanged, "the choice was not new"
            again.append(seconds(ask))
        reads = read_times(ask)
        with httpx2.Client(base_url=url, trust_env=False) as http:
            floor = [1000 * seconds(partial(http.get, "/healthz")) for _ in range(READS)]
        print(
            f"| {view} | {reads} | {statistics.median(floor):.1f} "
            f"| {statistics.median(again):.2f} | {max(again):.2f} | {server_peak():.0f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--database-url", default="")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SYNC_HOME=folder, SYNC_URL="", SYNC_RATE_LIMIT="100000000")
        os.environ.update(SYNC_DATABASE_URL=options.database_url, SYNC_TENANT=Path(folder).name)
        key, choices = imported(options.data / f"choices/{TEAM}.csv")
        print("| View | Median, ms | Worst | /healthz | Recomputed, s | Worst | Peak MB |")
        print("|---" * 7 + "|")
        for view in VIEWS:
            measure(view, key, choices)


if __name__ == "__main__":
    main()
