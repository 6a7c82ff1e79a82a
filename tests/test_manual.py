"""What the manual shows is run, or compared with the code."""

import os
import re
import subprocess
import sys
from pathlib import Path

from sync_hermes.ledger.states import TRANSITIONS
from tests.needs import ROOT
from tests.support.site import command_json, free_port

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_readmes_own_choices_reach_a_hermes_home(tmp_path):
    (tmp_path / "choices.csv").write_text(blocks("README.md", "csv")[0])
    steps = blocks("README.md", "sh")[1].replace("8420", str(free_port())).splitlines()
    script = "\n".join(
        step for step in steps if not step.startswith("source") and "serve" not in step
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    done = subprocess.run(
        ["sh", "-ec", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    assert "me: 2 choices, 2 reasons" in done.stdout
    assert "SYNC_API_KEY=sync_agent_" in (tmp_path / "hermes" / ".env").read_text()


def test_the_ledger_pages_plan_and_python_run(sqlite_site, tmp_path):
    sqlite_site.agent("worker")
    (tmp_path / "plan.yaml").write_text(blocks("docs/ledger.md", "yaml")[0])
    task = command_json("task", "create", "Run it", "--team", "crew")

    started = command_json("workflow", "start", tmp_path / "plan.yaml", "--team", "crew")
    given = {"url": sqlite_site.url, "key": sqlite_site.key("worker", scopes=["ledger"])}
    exec(blocks("docs/ledger.md", "python")[0], given)

    assert started["counts"] == {"open": 1, "blocked": 1}
    assert command_json("task", "show", task["id"])["state"] == "needs_review"


def test_the_table_of_states_is_the_codes():
    section = (
        (ROOT / "docs/ledger.md").read_text("utf-8").partition("## States")[2].partition("##")[0]
    )
    rows = [re.findall(r"`(\w+)`", row) for row in section.splitlines() if row.startswith("| `")]

    assert {start: set(to) for start, *to in rows} == {s: to - {s} for s, to in TRANSITIONS.items()}


def test_every_link_between_pages_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)$", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}

    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^#)]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.is_file(), (page.name, name)
            assert not anchor or anchor in anchors(target), (page.name, name, anchor)
