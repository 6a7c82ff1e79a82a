"""An admin and two colleagues, from their invites to voice equity, by the manual's commands."""

import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx2

from tests.support.console import Visitor
from tests.support.manual import blocks
from tests.support.samples import CAUTIOUS, THRIFTY
from tests.support.site import command_json, server_process

FIRST = {"ada": ("Wait", CAUTIOUS[5]), "bo": ("Ship", THRIFTY[1]), "cy": ("Ship", THRIFTY[2])}
PAGE = "/teams/work/questions/1"


def test_three_people_go_from_their_invites_to_voice_equity(tmp_path):
    invite, ask, reveal, close = blocks("docs/my-team/questions.md", "sh")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    with server_process("serve", env={}) as (_, url):

        def run(script, **env):
            lines = ["sh", "-ec", script.replace("https://sync.example.com", url)]
            done = subprocess.run(
                lines, env=os.environ | {"PATH": path, **env}, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            return done.stdout

        people = {}
        for link in dict.fromkeys(re.findall(r"http\S+/join/\w+", run(invite))):
            machine = tmp_path / f"machine{len(people)}"
            elsewhere = {"SYNC_HOME": str(machine / "store")}
            joined = command_json("join", link, "--home", machine / "hermes", env=elsewhere)
            visitor = Visitor(SimpleNamespace(url=url, closing=lambda client: client))
            visitor.http.post(joined["console_url"])
            written = "".join(f.read_text() for f in machine.rglob("*") if f.is_file())
            [visitor.agent_key] = re.findall(r"sync_(?:agent|human|link|session)_\w{20,}", written)
            people[joined["person"]] = visitor

        made = people["ada"].send("/profile/settings", "key", kind="human").text
        as_ada = {"SYNC_URL": url, "SYNC_API_KEY": re.search(r"sync_human_\w+", made)[0]}
        run(ask, **as_ada)
        for person, (choice, why) in FIRST.items():
            sealed = people[person].send(PAGE, "answer", choice=choice, rationale=why)
            assert [reason for _, reason in FIRST.values() if reason in sealed.text] == [why]
        run(reveal, **as_ada)
        changed = {"choice": "Wait", "rationale": CAUTIOUS[0], "mover:ada": "true"}
        people["bo"].send(PAGE, "answer", **changed)
        closed = run(close, **as_ada)

        agent = {"Authorization": f"Bearer {people['cy'].agent_key}"}
        with httpx2.Client(base_url=f"{url}/api/agent/v1/team/work", headers=agent) as http:
            voices = http.get("/voice").json()["voices"]
            [line] = http.get("/fault-lines").json()["fault_lines"]
            for_them = http.post("/questions/1/answer", json={"choice": "Wait", "rationale": "."})
        log = people["cy"].open("/teams/work/decisions").text

    assert "Wait: 2 (at first 1)" in closed
    assert [(one["person"], one["citations"], one["share"]) for one in voices] == [("ada", 1, 1)]
    assert line["counts"] == {"Ship": 1, "Wait": 2}
    assert for_them.status_code == 403
    assert "Ship on Friday? Decided: Wait" in log
