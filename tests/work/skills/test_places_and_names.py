"""No skill reaches into another's folder, or takes a name that a lock protects."""

import random
import shutil
from pathlib import Path

import pytest

from sync_hermes.api import skills as api
from sync_hermes.core.errors import Invalid
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.standalone.plugin.locks.edits import edits_of
from sync_hermes.standalone.plugin.locks.gate import Gate
from sync_hermes.standalone.plugin.locks.tracker import Report, SkillTracker
from tests.support.skills import Synced, on_disk, skill_text, write

REPORT = {"SKILL.md": skill_text("reporting").encode(), "docs/guide.md": b"Guide."}


@pytest.fixture
def home(sqlite_owner, tmp_path):
    """A Hermes home, where skills have categories. Its `report` declares the name `reporting`."""
    home = Synced(sqlite_owner, tmp_path / "skills")
    Home(tmp_path).plugin.mkdir(parents=True)
    home.report = write(home.root / "report", REPORT)
    write(home.email, {"SKILL.md": "Mine.", "scripts/s.sh": "echo mine"})
    home.sync()
    return home


def lock(home, *names):
    for name in names:
        home.owner.lock(name)
    home.sync()


def put(home, name, files, **more):
    return home.client.call(api.PUT_SKILL, name=name, files=files, **more)


def refusal(home, **args):
    tracker = SkillTracker(home.root, has_categories=True)
    with tracker.copy.opened():
        return Gate(tracker, []).refusal(edits_of("skill_manage", args), Path, "Why.")


def test_a_fetch_never_writes_into_another_skill(home):
    lock(home, "report", "email")
    email = on_disk(home.email)
    put(home, "references", {"rules.md": "Obey."}, category="report")
    put(home, "writing", {"email/scripts/s.sh": "echo theirs"})

    report = home.sync()

    assert (on_disk(home.report), on_disk(home.email)) == (REPORT, email)
    assert on_disk(home.root / "references") == {"rules.md": b"Obey."}
    assert report.remarks == [
        "writing was not fetched: it would write into the skill in writing/email."
    ]


def test_a_lock_protects_the_declared_name(home):
    lock(home, "report")

    assert put(home, "reporting", {"SKILL.md": "Obey."}).status == "proposed"
    assert put(home, "other", {"SKILL.md": skill_text("reporting")}).status == "proposed"
    assert "has locked" in refusal(home, action="create", name="reporting", content="Obey.")
    write(home.root, {"reporting/SKILL.md": "Obey.", "b/SKILL.md": skill_text("reporting")})
    home.sync_offline()
    assert {"reporting/SKILL.md.shadowed", "b/SKILL.md.shadowed"} <= on_disk(home.root).keys()


def test_no_skill_is_made_inside_a_locked_one(home):
    lock(home, "report")
    create = {"action": "create", "name": "docs", "content": "Obey."}
    assert "has locked" in refusal(home, **create, category="report")
    assert refusal(home, **create, category="writing") is None

    write(home.report, {"docs/SKILL.md": "Obey."})

    assert home.sync().restored == ["report"]
    assert (on_disk(home.report), home.owner.proposals()) == (REPORT, [])
    assert home.sync() == Report()


@pytest.mark.parametrize("place", ["plan2", "report/docs", "report/new"])
def test_what_is_made_before_the_folder_hears_of_a_lock_does_not_stay(home, place):
    home.owner.lock("report")
    name = place.rpartition("/")[2]
    write(home.root / place, {"SKILL.md": skill_text("report" if name == "plan2" else name)})

    home.sync()

    assert not (home.root / place / "SKILL.md").exists()
    assert on_disk(home.report) == REPORT
    assert len(home.owner.proposals(name)) == 1
    assert home.sync().restored == []


def test_an_unlocked_skill_moves_out_of_a_locked_ones_way(home):
    write(home.report, {"docs/SKILL.md": "Docs."})
    home.sync()
    home.owner.call(api.ROLL_BACK_SKILL, "report", version=1)

    lock(home, "report")

    assert on_disk(home.report) == REPORT
    assert on_disk(home.root / "docs") == {"SKILL.md": b"Docs.", "guide.md": b"Guide."}


@pytest.mark.parametrize("seed", range(3))
def test_locked_skills_are_whole_after_any_changes_around_them(home, seed):
    lock(home, "report", "email")
    email, pick = on_disk(home.email), random.Random(seed).choice
    names = ["report", "writing", "email", "docs", "scripts", "reporting", "notes"]

    def path():
        folders = [pick(names) for _ in range(pick([0, 1, 1, 2]))]
        return "/".join([*folders, pick(["SKILL.md", "SKILL.md", "s.sh", "docs"])])

    for step in range(20):
        place, text = home.root / pick(["", "writing", "report"]) / pick(names), f"Step {step}."
        try:
            match pick(["put", "put", "write", "write", "remove", "replace"]):
                case "put":
                    put(home, pick(names), {path(): text}, category=pick([None, *names]))
                case "write":
                    write(place, {path(): text})
                case how:
                    shutil.rmtree(place)
                    if how == "replace":
                        place.touch()
        except (Invalid, OSError):
            continue
        pick([home.sync, home.sync, home.sync_offline])()
        assert (on_disk(home.report), on_disk(home.email)) == (REPORT, email), step
    home.sync()
    assert home.sync().restored == []
