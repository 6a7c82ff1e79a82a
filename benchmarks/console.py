"""Each page of the console for the uberx.csv team: how long it takes, and how large it is.

    python -m benchmarks.console [--database-url postgresql://...]

The viewer is the team's owner, and among its most active voters. The other pages are given more
than a page of everything. A database given must be a scratch one.
"""

import argparse
import os
import statistics
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import httpx2

from benchmarks.serving import command, serving
from sync_hermes.api import decisions, skills
from sync_hermes.api.captures import CAPTURE_DECISION
from sync_hermes.api.ledger.tasks import CREATE_TASK
from sync_hermes.app.demo import MEETING
from sync_hermes.app.service import Service
from sync_hermes.core.settings import Settings

VIEWER, TEAM = "ube-88", "/teams/uberx"
PATHS = (
    "/",
    "/profile",
    "/profile/settings",
    "/teams",
    TEAM,
    *(f"{TEAM}/{page}" for page in ("members", "upload", "meetings", "meetings/1")),
    *(f"{TEAM}/decisions{rest}" for rest in ("", "/1", "?search=insurance")),
    "/skills",
    "/skills/skill-0",
    "/tasks",
    "/audit",
    "/admin/agent-eval",
    "/docs/agent-skill",
)


def fill_every_page() -> None:
    with Service(Settings.from_environment()) as service:
        call = service.as_operator().call
        for number in range(500):
            day, text = date(2025, 1, 1) + timedelta(number), f"Require insurance in zone {number}."
            call(decisions.ENTER_DECISION, team="uberx", text=text, decided_on=day)
            call(CREATE_TASK, team="uberx", title=f"Check the licences in zone {number}")
        for number in range(100):
            for lines in (100, 120):
                files = {"SKILL.md": "A line.\n" * lines}
                name, is_proposal = f"skill-{number}", lines > 100
                call(skills.PUT_SKILL, person=VIEWER, name=name, files=files, propose=is_proposal)
        call(CAPTURE_DECISION, team="uberx", transcript=MEETING.read_text())


def timed(http: httpx2.Client, path: str) -> tuple[float, int]:
    started = time.perf_counter()
    size = len(http.get(path).raise_for_status().content)
    return (time.perf_counter() - started) * 1e3, size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--database-url", default="")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SYNC_HOME=folder, SYNC_URL="", SYNC_RATE_LIMIT="100000")
        os.environ.update(SYNC_DATABASE_URL=options.database_url, SYNC_TENANT=Path(folder).name)
        command("import", options.data / "choices/uberx.csv", "--team", "uberx")
        command("team", "add-member", "uberx", VIEWER, "--role", "owner")
        fill_every_page()
        command("task", "run-jobs")
        with serving() as url, httpx2.Client(base_url=url, timeout=60) as http:
            http.post(command("login-link", VIEWER, "--url", url))
            floor = statistics.median(timed(http, "/healthz")[0] for _ in range(100))
            print(f"The floor, /healthz: {floor:.1f} ms")
            for path in PATHS:
                first, size = timed(http, path)
                later = [timed(http, path)[0] for _ in range(20)]
                median = statistics.median(later)
                print(
                    f"{path:<42} first {first:5.0f} ms, median {median:4.0f} ms "
                    f"({median / floor:3.0f} floors), worst {max(later):4.0f} ms, "
                    f"{size / 1e3:3.0f} KB"
                )


if __name__ == "__main__":
    main()
