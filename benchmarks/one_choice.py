"""How soon one new choice, with a rationale, shows in the profile of a running service.

    python -m benchmarks.one_choice [--database-url postgresql://...]

A database given must be a scratch one.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks.made_up_people import made_up_reasons
from benchmarks.serving import serving
from sync_hermes.api.access import CREATE_KEY, GET_IDENTITY
from sync_hermes.api.choices import RECORD_CHOICES
from sync_hermes.api.client import Client
from sync_hermes.api.http import HttpTransport
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.app.service import Service
from sync_hermes.core.settings import Settings
from sync_hermes.people.choices.readers import read_path

# A vote between these moves the profile of everyone who has answered.
SIDES = ["Take the safer route with less risk", "Take the cheaper route and save money"]
ROUNDS = 7


def seconds_to_show(client: Client, team: str, row: dict[str, str]) -> float:
    started = time.perf_counter()
    recorded = client.call(RECORD_CHOICES, team=team, choices=[row])
    client.call(GET_PROFILE)
    assert not recorded.unchanged, "the choice was not new"
    return time.perf_counter() - started


def measure(path: Path) -> None:
    rows, team = read_path(path).rows, path.stem
    people = list(dict.fromkeys(row.person for row in rows))
    [(busiest, answers)] = Counter(row.scenario_id for row in rows).most_common(1)
    usual = next(row.choice for row in rows if row.scenario_id == busiest)
    sided = [
        {"person": person, "scenario": "sided", "choice": SIDES[number % 2]}
        for number, person in enumerate(people)
    ]
    with Service(Settings.from_environment()) as service:
        operator = service.as_operator()
        operator.call(RECORD_CHOICES, team=team, choices=rows)
        operator.call(RECORD_CHOICES, team=team, choices=sided)
        key = operator.call(CREATE_KEY, person=people[0], human=True).key

    cases = {
        f"its busiest scenario ({answers} answers)": (busiest, [usual]),
        f"a scenario with sides that all {len(people):,} answered": ("sided", SIDES),
    }
    with serving() as url, closing(HttpTransport(url, key)) as transport:
        client = Client(transport)
        client.call(GET_IDENTITY)  # Waits until the server has started.
        for case, (scenario, options) in cases.items():
            said = [
                {"choice": options[number % len(options)], "rationale": rationale}
                for number, rationale in enumerate(made_up_reasons()["thrift"][:ROUNDS])
            ]
            where = {"person": people[0], "scenario": scenario}
            times = [seconds_to_show(client, team, where | one) for one in said]
            print(f"{team}, {case}: median {statistics.median(times):.2f} s, most {max(times):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--database-url", default="")
    options = parser.parse_args()
    for name in ("gnars", "uberx"):
        with tempfile.TemporaryDirectory() as folder:
            os.environ.update(SYNC_HOME=folder, SYNC_URL="", SYNC_TENANT=Path(folder).name)
            os.environ.update(SYNC_DATABASE_URL=options.database_url)
            measure(options.data / f"choices/{name}.csv")


if __name__ == "__main__":
    main()
