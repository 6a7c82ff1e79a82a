import os
from pathlib import Path

import pytest

from sync_hermes.standalone.rules_plugin.junie import FILES
from tests.support.machine import refusal, run, run_json
from tests.support.rules import Hooked


@pytest.fixture
def junie(hooked):
    folder = Path.cwd() / ".junie"
    folder.mkdir()
    return folder


def test_starters_are_written_once_and_then_told(hooked, junie):
    (junie / "guidelines.md").write_text("Use tabs.")

    first = run_json("rules", "starters", ".")

    assert (first["kept"], first["written"]) == ([FILES[0]], list(FILES[1:]))
    assert "Wrote" not in run("rules", "starters").stdout
    assert "Use tabs." in hooked.told()
    assert all((junie / name).read_text().strip() in hooked.told() for name in FILES)


def test_a_file_that_powershell_wrote_is_read(hooked, junie):
    (junie / "guidelines.md").write_bytes("Use tabs.\r\nNo café.".encode("utf-16"))

    assert "Use tabs.\nNo café." in hooked.told()


def test_starters_go_through_no_link(junie, tmp_path):
    (junie / "handoff.md").symlink_to(tmp_path / "elsewhere.md")
    (tmp_path / ".junie").symlink_to(junie)

    assert run_json("rules", "starters", ".")["kept"] == ["handoff.md"]
    assert not (tmp_path / "elsewhere.md").exists()
    assert "a link" in refusal("rules", "starters", tmp_path)
    assert "no folder" in refusal("rules", "starters", "missing")


def test_the_nearest_file_within_the_project_holds(hooked, junie, tmp_path, monkeypatch):
    for folder in (".git", "web/.junie", "../.junie"):
        Path(folder).mkdir(parents=True)
    (junie / "guidelines.md").write_text("Root style.")
    (junie / "handoff.md").write_text("Root hand-off.")
    Path("web/.junie/guidelines.md").write_text("Web style.")
    (tmp_path / ".junie/verification.md").write_text("From outside.")
    monkeypatch.chdir("web")

    told = hooked.told()

    assert "Web style." in told
    assert "Root hand-off." in told
    assert "Root style." not in told
    assert "From outside." not in told


def test_only_the_projects_own_text_is_read_and_not_without_end(hooked, junie, tmp_path):
    (tmp_path / "outside.md").write_text("Private.")
    Path(".env").write_text("Private.")
    (junie / "guidelines.md").symlink_to(tmp_path / "outside.md")
    (junie / "handoff.md").symlink_to("../.env")
    os.mkfifo(junie / "checklist-updates.md")
    (junie / "verification.md").write_bytes(b"\xff" + b"Check it. " * 100_000)

    told = hooked.told()

    assert "Private." not in told
    assert "Cut short" in told
    assert told.count("Check it.") == 800


def test_only_what_is_switched_on_is_told(junie, tmp_path):
    (junie / "guidelines.md").write_text("Use tabs.")
    off = {"directives.junie": False, "directives.one_in_progress": False}

    told = Hooked(tmp_path / "other", off).told()

    assert "Cancel an item that failed" in told
    assert "at most one item" not in told
    assert "Use tabs." not in told
