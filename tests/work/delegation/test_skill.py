import json
import re
from pathlib import Path

from typer.main import get_command

from sync_hermes.hosts.skill import DELEGATION
from sync_hermes.standalone.contracts.modes import Mode
from sync_hermes.surfaces.cli.agents_at_work.delegation import group
from tests.needs import ROOT
from tests.support.hermes import Hermes
from tests.support.remote import delegate
from tests.support.scripted_model import scripted_model

SCAN = """
import pathlib, sys
from tools.skills_guard import scan_skill
print(scan_skill(pathlib.Path(sys.argv[1]), source="community").verdict)
"""


def test_the_skill_is_installed_and_hermess_scanner_passes_it(tmp_path):
    with scripted_model() as model:
        hermes = Hermes(tmp_path / "hermes", model)
        path = Path(delegate("install-skill", "--home", hermes.home)["skill"])

        assert hermes.run("python", "-c", SCAN, path.parent).stdout.strip() == "safe"
    for_claude = Path(delegate("install-skill", "--project", tmp_path)["skill"])
    assert for_claude == tmp_path / ".claude/skills/hermes-delegation/SKILL.md"
    assert for_claude.read_text() == path.read_text() == DELEGATION.text()


def test_the_skill_names_only_flags_that_exist():
    commands = get_command(group).commands
    used = re.findall(r"(?:`|^    )([a-z]+) (--[^`\n]+)", DELEGATION.text(), re.MULTILINE)

    assert {name for name, _ in used} >= {"doctor", "plan", "approve", "submit", "report"}
    for name, rest in used:
        known = {flag for parameter in commands[name].params for flag in parameter.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= known, name


def test_the_trigger_cases_cover_each_mode_and_local_work():
    path = ROOT / "src/sync_hermes/hosts/skills/hermes-delegation/triggers.json"

    assert {case["mode"] for case in json.loads(path.read_text())["cases"]} == {None, *Mode}
