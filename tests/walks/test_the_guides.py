"""The guides' examples, typed as they stand into a shell, against the demo's store."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import pytest
from huggingface_hub import constants

from sync_hermes.app.demo import demo_settings, load_demo, open_console
from sync_hermes.core.progress import silent
from sync_hermes.core.settings import Settings
from tests.support.manual import blocks, lines_of
from tests.support.remote import DONE, remote_machine
from tests.support.scripted_model import scripted_model
from tests.support.site import Site, command, command_json


class Shell:
    """Keeps its variables and all that was printed from one block to the next."""

    def __init__(self, folder, site):
        self.folder, self.site, self.printed = folder, site, ""
        self.names = {"me": "mara", "work": "sample"}

    def type(self, block, **placeholders):
        """A placeholder stands for the last text printed that matches its pattern."""
        start = len(self.printed)
        for line in lines_of(block):
            line = line.replace("http://127.0.0.1:8420", self.site.url)
            for name, in_the_demo in self.names.items():
                line = re.sub(rf"(?<!fleet) {name}(?= |$|\))", f" {in_the_demo}", line)
            for name, pattern in placeholders.items():
                if re.search(rf"\b{name}\b", line):
                    line = re.sub(rf"\b{name}\b", re.findall(pattern, self.printed)[-1], line)
            self.printed += self._run(line)
        return self.printed[start:]

    def _run(self, line):
        if line.startswith("sync-hermes ") and not re.search(r"[$<>|~]", line):
            return command(*shlex.split(line)[1:], cwd=self.folder).stdout  # Forked, for speed.
        variables = self.folder / ".variables"
        script = f"{line}\nenv -0 > {shlex.quote(str(variables))}"
        done = subprocess.run(
            ["sh", "-ec", script], cwd=self.folder, input="", capture_output=True, text=True
        )
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        for name in [name for name in os.environ if name.startswith("SYNC_")]:
            del os.environ[name]
        for name, _, value in (it.partition("=") for it in variables.read_text().split("\0")):
            if name.startswith("SYNC_"):
                os.environ[name] = value
        return done.stdout

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)


@pytest.fixture(scope="module")
def demo_home(tmp_path_factory):
    settings = demo_settings(Settings(home=tmp_path_factory.mktemp("guides")))
    load_demo(settings, silent)
    open_console(settings, "http://127.0.0.1:8420")
    return settings.home


@pytest.fixture
def shell(demo_home, tmp_path, monkeypatch):
    shutil.copytree(demo_home, os.environ["SYNC_HOME"])
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)  # The model is not fetched again.
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    with patch.dict(os.environ), ExitStack() as stack:
        yield Shell(home, Site(Settings.from_environment(), stack))


def test_the_readmes_own_choices_reach_a_hermes_home(shell, tmp_path):
    shell.write("choices.csv", blocks("README.md", "csv")[0])
    shell.names = {}
    steps = lines_of(blocks("README.md", "sh")[1])

    printed = shell.type("\n".join(it for it in steps if not re.search("^source|serve", it)))

    assert "me: 2 choices, 2 reasons" in printed
    assert "SYNC_API_KEY=sync_agent_" in (tmp_path / "hermes" / ".env").read_text()


@pytest.mark.parametrize("name", ["console", "precedents", "your-data"])
def test_a_guide_that_needs_no_preparation(shell, name):
    steps = "".join(blocks(f"docs/my-agent/{name}.md", "sh"))

    assert "mara" in shell.type(steps.replace("erase me  ", "erase me --yes "))  # Nobody can type.


def test_correcting_the_profile(shell):
    show, correct = blocks("docs/my-agent/profile.md", "sh")
    shell.write("choices.csv", blocks("README.md", "csv")[0].replace("me,", "mara,"))
    command("import", shell.folder / "choices.csv", "--team", "sample")

    shell.type(show + correct, ID=r"correction undo (\w+)")

    assert len(command_json("correction", "list", "mara")["corrections"]) == 1


def test_recording_and_forecasts(shell):
    record, names, _accept, merge, _source = blocks("docs/my-agent/recording.md", "sh")
    shell.write("choices.csv", "person,question,choice\n0xA11CE,Go?,Yes\nalice,Stay?,No")
    shell.write("questions.csv", "person,question,options,choice\nmara,Move?,Move|Stay,")
    shell.write("votes.csv", "person,question,choice\nMara Lund,Go?,No")

    shell.type(record + names + merge, ID=r"(?m)^\W*(\d+) .*Ship on Friday")
    forecasts = shell.type(blocks("docs/my-agent/forecasts.md", "sh")[0])

    assert command_json("profile", "alice")["choices_count"] == 2
    assert command_json("profile", "Mara Lund")["choices_count"] == 1
    assert "Renew" in forecasts


def test_the_views_of_a_team_and_its_invites(shell):
    views, preferences = blocks("docs/my-team/teams.md", "sh")
    shell.write("preferences.csv", "person,delegate,category\ntheo,mara,Budget")

    shell.type(blocks("docs/my-team/invites.md", "sh")[0] + preferences)

    assert "kofi" in shell.type(views)


def test_the_decision_log(shell):
    log, retention, speakers, _fathom = blocks("docs/my-team/decisions.md", "sh")
    said = "<v Theo Park>We decided to raise our pricing by five percent in March."
    shell.write("weekly.vtt", f"WEBVTT\n\n00:01.000 --> 00:05.000\n{said}")

    printed = shell.type(log + speakers + retention)

    assert "five percent" in printed


def test_the_ledger(shell):
    page = "docs/agents-at-work/ledger.md"
    create, work, review, workflow, waiting, imports = blocks(page, "sh")
    shell.write("count.txt", "42")
    shell.write("plan.yaml", blocks(page, "yaml")[0])
    shell.write(".beads/issues.jsonl", json.dumps({"id": "a-1", "title": "Go", "status": "open"}))

    shell.type(create + work + review, ID=r"(t\d+) is open", LEASE=r"SYNC_LEASE=(\S+)")
    shell.type(workflow + lines_of(imports)[0])
    exec(blocks(page, "python")[0], {"url": shell.site.url, "key": os.environ["SYNC_API_KEY"]})

    assert "Load-test the new checkout" in shell.type(waiting)
    states = {task["title"]: task["state"] for task in command_json("task", "list")["tasks"]}
    assert states["Count the chairs"] == "completed"
    assert states["Announce the release"] == "blocked"
    assert states["Cut the pricing page down to three plans"] == "needs_review"


def test_the_skills(shell):
    steps, sync = blocks("docs/agents-at-work/skills.md", "sh")
    (shell.folder / ".claude/skills").mkdir(parents=True)

    shell.type(steps + sync, ID=r"(\w+) changes customer-email")

    assert (
        "under 100 words" in (shell.folder / ".claude/skills/customer-email/SKILL.md").read_text()
    )


def test_the_rules(shell):
    page = "docs/agents-at-work/rules.md"
    start, project = blocks(page, "sh")
    shell.write("shop/CLAUDE.md", blocks(page, "markdown")[0])

    shell.type(start)
    Path(os.environ["HERMES_HOME"], "rules.yaml").write_text(blocks(page, "yaml")[0])
    shell.folder /= "shop"

    assert "llama3" in command("rules", "apply").stdout
    assert "pytest -q" in shell.type(project)
    assert len(list((shell.folder / ".junie").iterdir())) == 4


def test_a_fleet(shell):
    page = "docs/agents-at-work/fleet.md"
    start, on_its_machine, watch, secrets, rollout, prune = blocks(page, "sh")
    shell.write("roster.yaml", blocks(page, "yaml")[0])
    shell.write("key.txt", "a made-up key")

    shell.type(start + secrets + rollout + prune, HASH=r"sha256: (\w+)")
    status = shell.type(watch)
    key = re.findall(r"sync_agent_\w+", shell.printed)[-1]
    shell.type(
        f"export SYNC_URL={shell.site.url} SYNC_API_KEY={key}\n{lines_of(on_its_machine)[0]}"
    )

    assert status.count("unseen") == 3
    assert "brief and exact" in (shell.folder / ".hermes-fleet/sample/scout/SOUL.md").read_text()


def test_a_backup_a_new_encryption_key_and_the_audit_log(shell):
    [rotation] = [it for it in blocks("docs/running/operating.md", "sh") if "rotate-key" in it]
    [jobs] = [it for it in blocks("docs/running/operating.md", "sh") if "run-jobs" in it]
    shell.type(jobs + rotation + blocks("docs/running/security.md", "sh")[1])

    shell.type(blocks("docs/running/backups.md", "sh")[0])

    restored = command_json("profile", "mara", env={"SYNC_HOME": str(shell.folder / "new-home")})
    assert restored["context_block"] == command_json("profile", "mara")["context_block"]


def test_delegation(shell, tmp_path):
    page = "docs/agents-at-work/delegation.md"
    set_up, allow, task, drafts, _signed = blocks(page, "sh")
    shell.write("task.md", "Why is the disk filling up?")
    shell.write("look.json", blocks(page, "json")[0])
    shell.write("call.txt", "Ada: We ship on Monday.")

    with scripted_model() as model, remote_machine(tmp_path / "remote", model) as machine:
        machine.add()  # In place of the first two lines, which need the reader's own SSH config.
        shell.type(
            allow + "\n".join(lines_of(set_up)[2:4]), HASH=r"INSTALL HERMES WORKER box (\w+)"
        )
        model.script = [DONE]
        printed = shell.type(
            task + lines_of(drafts)[0],
            FILE=r"contract: (\S+)",
            ID=r"APPROVE HERMES hdt-(\w+)",
            HASH=r"APPROVE HERMES \S+ (\w+)",
        )

    assert "COMPLETED" in printed
    assert "Our monitoring agrees." in printed
