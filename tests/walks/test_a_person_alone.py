"""From an empty home to a block in real Hermes, by the manual's commands. The LLM is scripted."""

import re
import subprocess

from tests.support.hermes import Hermes
from tests.support.machine import empty_machine, run_json
from tests.support.manual import blocks
from tests.support.ports import free_port
from tests.support.samples import CAUTIOUS
from tests.support.scripted_model import scripted_model, text_of


def test_from_setup_to_their_block_in_real_hermes(tmp_path, monkeypatch):
    port = free_port()
    commands = blocks("docs/my-agent/getting-started.md", "sh")[1].replace("8420", str(port))
    answers = "".join(f"1\n{why}\n" for why in CAUTIOUS)
    monkeypatch.delenv("SYNC_HOME")
    monkeypatch.delenv("HERMES_HOME")

    with empty_machine(tmp_path, monkeypatch) as home, scripted_model() as model:
        hermes = Hermes(home / ".hermes", model)
        hermes.allow(f"http://127.0.0.1:{port}")

        done = subprocess.run(
            ["/bin/sh", "-ec", commands], input=answers, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stdout + done.stderr
        _, [request] = hermes.say("Should I ship on Friday, with no backup plan?")
        block = run_json("profile", "me")["context_block"]

    assert block in text_of(request, "system")
    assert f"interview of {len(CAUTIOUS)}" in block
    # Always the first option is no leaning, so their words come as precedents, and not as a trait.
    assert "no leaning stood out from chance" in block
    assert re.search(f'hypothetical .* Reason: "{CAUTIOUS[1]}"', text_of(request, "user"))
    assert re.search(rf"http://127.0.0.1:{port}/sign-in/\w+", done.stdout)
