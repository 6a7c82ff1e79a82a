"""Profile reads against /healthz, an import and a replay of real data, and start-up.

    python -m benchmarks.speed [--database-url postgresql://...]

The load comes from `wrk`, which must be on the PATH. A database given must be a scratch one.
"""

import argparse
import compileall
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import sync_hermes
from benchmarks.serving import COMMAND, serving
from sync_hermes.api.access import CREATE_KEY
from sync_hermes.api.operation import PREFIX
from sync_hermes.app.service import Service
from sync_hermes.core.language.model_files import find_model
from sync_hermes.core.settings import Settings

CONNECTIONS = 16
READERS = 50  # The people with the most choices, and so the largest profiles.

# Both routes get the same prebuilt requests, so that wrk does the same work for each.
WRK_SCRIPT = """
local keys, requests, turn = {%s}, {}, 0
function init()
  for i, key in ipairs(keys) do
    requests[i] = wrk.format(nil, nil, {Authorization = "Bearer " .. key})
  end
end
function request() turn = turn %% #requests + 1; return requests[turn] end
"""


def timed(*arguments: str) -> tuple[float, float]:
    """Seconds, and the peak memory in MB."""
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([*COMMAND, *arguments], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"`sync-hermes {' '.join(arguments)}` failed"
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def load(url: str, script: Path, seconds: int) -> tuple[float, int]:
    """Answers a second, and how many there were."""
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "10s", "-s", script]
    report = subprocess.run([*command, url], capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in report, report
    count, rate = re.findall(r"(\d+) requests in.*Requests/sec: +([\d.]+)", report, re.DOTALL)[0]
    return float(rate), int(count)


def measure_reads(folder: Path, rounds: int, seconds: int) -> None:
    with Service(Settings.from_environment()) as service:
        operator = service.as_operator()
        keys = [operator.call(CREATE_KEY, person=f"v{n + 1:03}").key for n in range(READERS)]
        script = folder / "requests.lua"
        script.write_text(WRK_SCRIPT % ", ".join(f'"{key}"' for key in keys))
        with serving() as url:
            load(f"{url}{PREFIX}/profile", script, 3)  # While the server starts and warms up.
            pairs = [
                [load(url + path, script, seconds) for path in ("/healthz", f"{PREFIX}/profile")]
                for _ in range(rounds)
            ]
        with service.database.connect() as db:
            counted = "SELECT count(*) FROM audit_log WHERE operation = 'get_profile'"
            logged = db.exec_driver_sql(counted).scalar_one()
    assert logged >= sum(count for _, (_, count) in pairs), "a read was answered and not logged"
    ratios = [reads / health for (health, _), (reads, _) in pairs]
    health, reads = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
    print(
        f"Profile reads: {reads:,.0f}/s against {health:,.0f}/s for /healthz. "
        f"Ratio {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--database-url", default="")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=int, default=4)
    parser.add_argument("--teams", nargs="+", default=["gnars", "uberx"], help="gnars is read")
    options = parser.parse_args()
    compileall.compile_dir(Path(sync_hermes.__file__).parent, quiet=1)
    find_model(None)  # The download is not what is timed.

    with tempfile.TemporaryDirectory() as folder:
        # The limit is counted on every read, and set too high to refuse one.
        os.environ.update(SYNC_HOME=folder, SYNC_URL="", SYNC_RATE_LIMIT="100000000")
        os.environ.update(SYNC_DATABASE_URL=options.database_url, SYNC_TENANT=Path(folder).name)
        print(f"--help: {statistics.median(timed('--help')[0] for _ in range(11)):.2f} s")
        for name in options.teams:
            took, peak = timed("import", str(options.data / f"choices/{name}.csv"), "--team", name)
            print(f"Import of {name}.csv: {took:.1f} s, {peak:.0f} MB")
            took, peak = timed("eval", "--team", name)
            print(f"  its replay and evaluation: {took:.1f} s, {peak:.0f} MB")
        measure_reads(Path(folder), options.rounds, options.seconds)


if __name__ == "__main__":
    main()
