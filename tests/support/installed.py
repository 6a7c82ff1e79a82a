"""The main job, as someone does it who has an installed package and no checkout."""

import json
import os
import re
import subprocess
from contextlib import contextmanager

import httpx2

from sync_hermes.standalone.contracts.protocol import PROTOCOL, REPLY
from tests.support.ports import free_port
from tests.support.samples import CAUTIOUS

# What `delegate install-remote` sends, without the SSH.
BUILD_RELEASE = """
import pathlib, sync_hermes
from sync_hermes.hosts.delegation.release import Release
from sync_hermes.standalone.contracts.policy import Policy
for name, text in Release.of(Policy(name="box", owner="me")).files.items():
    path = pathlib.Path("release", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
print(sync_hermes.__file__)
"""


class Installed:
    def __init__(self, venv, folder):
        self.venv, self.folder, self.home = venv, folder, folder / "hermes"
        dropped = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
        self.env = {name: value for name, value in os.environ.items() if name not in dropped}
        self.env |= {"SYNC_HOME": str(folder / "store"), "HERMES_HOME": str(self.home)}

    def run(self, program, *words, given=""):
        done = subprocess.run(
            [self.venv / "bin" / program, *words],
            cwd=self.folder,
            env=self.env,
            input=given,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def command(self, *words):
        return self.run("sync-hermes", *words)

    @contextmanager
    def serving(self):
        words = [self.venv / "bin/sync-hermes", "serve", "--port", str(free_port())]
        with subprocess.Popen(
            words, cwd=self.folder, env=self.env, stderr=subprocess.PIPE, text=True
        ) as server:
            try:
                said = server.stderr.readline()
                url = re.search(r"http://[\d.:]+", said)
                assert url, said
                yield url[0]
            finally:
                server.terminate()


def do_the_main_job(it):
    rows = [f'me,Question {n}?,Go|Wait,Wait,"{reason}"' for n, reason in enumerate(CAUTIOUS)]
    table = "\n".join(["person,question,options,choice,rationale", *rows])
    (it.folder / "choices.csv").write_text(table)
    it.home.mkdir()

    it.command("import", "choices.csv", "--team", "work")
    assert "lead with caution" in it.command("profile", "me")

    it.env["SYNC_API_KEY"] = it.command("key", "create", "me")
    link = it.command("login-link", "me")
    with it.serving() as url, httpx2.Client(base_url=url, timeout=60) as browser:
        assert browser.post(httpx2.URL(link).raw_path.decode()).status_code == 303
        page = browser.get("/profile")
        assert (page.status_code, "caution" in page.text) == (200, True)
        style = re.search(r'href="([^"]+console[^"]*\.css[^"]*)"', page.text)[1]
        assert browser.get(style).headers["content-type"].startswith("text/css")
        it.command("hermes", "install", "--url", url)
    del it.env["SYNC_API_KEY"]
    it.command("rules", "init")
    it.command("rules", "apply")
    it.command("delegate", "install-skill")
    assert {path.parent.name for path in it.home.glob("plugins/*/plugin.yaml")} == {
        "sync-hermes",
        "sync-rules",
    }
    assert {path.parent.name for path in it.home.glob("skills/**/SKILL.md")} == {
        "sync-profile",
        "sync-tasks",
        "hermes-delegation",
    }

    assert it.run("python", "-c", BUILD_RELEASE).startswith(str(it.venv))
    asked = json.dumps({"protocol": PROTOCOL, "action": "identify"})
    reply = it.run("python", "-I", "-S", "release/worker", given=asked + "\n")
    assert json.loads(reply.removeprefix(REPLY)).keys() == {"host", "user", "release"}
