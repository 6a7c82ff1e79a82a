import json
import shutil

import pytest

from sync_hermes.standalone.rules_plugin.pins import pinned_skills
from tests.support.rules import Hooked, logged

TEXT = "---\nname: deploy\n---\nShip it.\n"
SKILL = "~/hermes/skills/ops/deploying"
USAGE = "~/hermes/skills/.usage.json"


def pin(places, **pins):
    records = {name: {"pinned": pinned} for name, pinned in pins.items()}
    (places.skills / ".usage.json").write_text(json.dumps(records))


@pytest.fixture
def skill(hooked):
    folder = hooked.places.skills / "ops/deploying"
    (folder / "scripts").mkdir(parents=True)
    (folder / "SKILL.md").write_text(TEXT)
    (folder / "scripts/go.sh").write_text("true")
    (folder / "scripts/go.sh").chmod(0o755)
    pin(hooked.places, deploy=True, loose=False)
    return folder


def breaches():
    yield "skill_manage", {"action": "delete", "name": "deploying"}
    yield "skill_manage", {"operations": [{"action": "delete", "name": "deploy"}]}
    yield "skill_manage", {"action": "remove_file", "name": "deploy", "file_path": "SKILL.md"}
    yield "write_file", {"path": f"{SKILL}/SKILL.md", "content": "\n"}
    yield "write_file", {"path": USAGE, "content": "{}"}
    yield "patch", {"mode": "patch", "patch": f"*** Delete File: {SKILL}/SKILL.md\n"}
    yield "execute_code", {"code": f"shutil.rmtree(os.path.expanduser('{SKILL}'))"}
    yield "execute_code", {"code": f"p = Path('{USAGE}').expanduser()\np.write_text('')"}
    for command in [
        f"rm -rf {SKILL}",
        "cd $HERMES_HOME/skills && sudo /bin/rm -r ops",
        "rm -r ~/hermes/skills/*",
        f"mv {SKILL} ~/hermes/skills/.archive/ 2>/dev/null",
        "hermes skills uninstall deploy",
        f"sed -i s/true/false/ {USAGE}",
        f"echo '{{}}' > {USAGE}",
    ]:
        yield "terminal", {"command": command}


def test_deleting_is_refused_until_the_unpin(hooked, skill):
    for tool, args in breaches():
        assert "hermes curator unpin" in hooked.call(tool, **args), args
        assert hooked.ran is None
    pin(hooked.places, deploy=False)
    for tool, args in breaches():
        assert not hooked.blocks(tool, **args), args


def test_editing_and_everyday_work_go_through(hooked, skill):
    assert not hooked.blocks("skill_manage", action="edit", name="deploy", content=TEXT)
    assert not hooked.blocks("skill_manage", action="delete", name="loose")
    assert not hooked.blocks("skill_manage", action="remove_file", name="deploy", file_path="a/b")
    assert not hooked.blocks("write_file", path=f"{SKILL}/SKILL.md", content=TEXT)
    assert not hooked.blocks("execute_code", code="shutil.rmtree(Path('~/hermes/skills') / name)")
    for command in [
        f"rm {SKILL}/scripts/go.sh",
        f"cp -r {SKILL} backup && rm -rf backup",
        f"mv {SKILL} ~/hermes/skills/release/",
        f"mv new.md {SKILL}/SKILL.md 2>&1",
        f"git rm -r --cached {SKILL}",
        f"jq . {USAGE} > usage.json",
        "rm -rf ${BUILD}/* $(pwd)/* ~/hermes/skills/{a,b} deploy",
        f"hermes curator unpin deploy && rm -r {SKILL}",
    ]:
        assert not hooked.blocks("terminal", command=command), command


@pytest.mark.parametrize(
    "harm",
    [
        shutil.rmtree,
        lambda skill: shutil.rmtree(skill.parents[1]),
        lambda skill: (skill / "SKILL.md").write_text(""),
        lambda skill: (skill.parents[1] / ".usage.json").unlink(),
    ],
)
def test_what_a_script_removed_is_put_back(hooked, skill, harm):
    result = hooked.call("terminal", command="./tidy.sh", gives=lambda _: str(harm(skill)))
    assert "put back: deploy" in result
    assert pinned_skills(hooked.places) == {"deploy": skill}
    assert (skill / "SKILL.md").read_text() == TEXT
    assert (skill / "scripts/go.sh").stat().st_mode & 0o777 == 0o755
    assert logged(hooked.places.home) == [("gates.keep_pinned_skills", "restored")]


def test_a_skill_that_was_unpinned_or_refiled_is_not_put_back(hooked, skill):
    refiled = skill.parents[1] / "elsewhere"
    hooked.call("terminal", command="./refile.sh", gives=lambda _: str(skill.rename(refiled)))
    assert not skill.exists()

    def retire(_):
        pin(hooked.places, deploy=False)
        shutil.rmtree(refiled)
        return "Gone."

    assert hooked.call("terminal", command="./retire.sh", gives=retire) == "Gone."
    assert not refiled.exists()


def test_the_pins_are_listed_and_told(hooked, skill):
    pin(hooked.places, deploy=True, lost=True, loose=False)
    assert pinned_skills(hooked.places) == {"deploy": skill, "lost": None}
    assert "edit but not delete: deploy, lost." in hooked.told()
    (hooked.places.skills / ".usage.json").write_text("[")
    assert pinned_skills(hooked.places) == {}


def test_the_rule_can_be_switched_off(hooked, skill):
    off = Hooked(hooked.places.home, {"gates.keep_pinned_skills": False})
    off.call("terminal", command=f"rm -r {SKILL}", gives=lambda _: str(shutil.rmtree(skill)))
    assert not skill.exists()
