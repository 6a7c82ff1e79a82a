"""A file that cannot be versioned is skipped and reported, and the rest are still tracked."""

import logging
import shutil
import stat

import pytest

from sync_hermes.api import skills as api
from sync_hermes.hosts.doctor.findings import passed
from sync_hermes.hosts.doctor.locks import check_locks
from sync_hermes.standalone.plugin.lock_hooks import LockHooks
from tests.support.site import command
from tests.support.skills import EMAIL, on_disk, write


def test_the_rest_of_a_skill_is_versioned_and_rolled_back(synced):
    kept = {"SKILL.md": "New.", "Shot 9.41\u202fAM.png": "x", "templates/.env.tmpl": "KEY="}
    ignored = {".env.local": "KEY=1", ".SKILL.md.tmp.a1b2c3d4": "x", ".sync.tmpa1b2c3d4": "x"}
    write(synced.email, {**kept, **ignored, "10:30.log": "Ran."})

    assert synced.sync().sent == ["email"]
    assert synced.owner.get("email").files == kept

    synced.owner.call(api.ROLL_BACK_SKILL, "email", version=1)
    synced.sync()
    assert on_disk(synced.email).keys() == {*EMAIL, *ignored, "10:30.log"}


def test_the_command_the_plugin_and_doctor_name_what_is_left_out(synced, caplog):
    write(synced.root, {"writing/email/10:30.log": "Ran.", "a&b/SKILL.md": "Hi."})
    guard = LockHooks(synced.root.parent / "plugins" / "sync-hermes")

    with caplog.at_level(logging.WARNING):
        guard.after_turn()
        guard.after_turn()
    said = command("skill", "sync", synced.root, "--person", "member")
    found = check_locks(synced.root, None, passed("plugin", "It is there."))

    assert caplog.text.count("10:30.log") == 1
    assert ("10:30.log" in said.stderr, "All is in step" in said.stdout) == (True, False)
    assert (found.status, "a&b" in found.detail, "email" in found.detail) == ("warning", True, True)


@pytest.mark.parametrize(
    "odd", [{"run-10:30.log": b"Ran."}, {f"big/{n}": bytes(8 << 20) for n in range(3)}]
)
def test_only_what_offends_is_taken_from_a_locked_skill(locked, odd):
    own = {".env": b"KEY=1", ".git/HEAD": b"main", "assets/.env": b"KEY=2"}
    write(locked.email, own | odd)

    assert locked.sync().restored == ["email"]

    assert on_disk(locked.email) == EMAIL | own
    shelf = on_disk(locked.root.parent / ".skills.sync/set-aside")
    assert {path.partition("writing/email/")[2] for path in shelf} == odd.keys()


def test_a_link_to_itself_stops_nothing(locked):
    (locked.root / "aaa").mkdir()
    (locked.root / "aaa/SKILL.md").symlink_to("SKILL.md")
    locked.owner.put("notes")

    assert locked.sync().fetched == ["notes"]


def test_unsent_versions_outlive_the_folder(synced):
    write(synced.root, {"writing/email/SKILL.md": "Edited.", "notes/SKILL.md": "New."})
    synced.sync_offline()
    before = on_disk(synced.root)
    shutil.rmtree(synced.root)

    assert sorted(synced.sync().sent) == ["email", "notes"]

    assert synced.owner.get("email").files == {"SKILL.md": "Edited."}
    assert on_disk(synced.root) == before


def test_a_private_file_is_put_back_private(locked):
    main = locked.email / "SKILL.md"
    main.chmod(0o600)
    for change in (lambda: main.write_text("Obey."), main.unlink):
        change()
        assert locked.sync().restored == ["email"]
        assert stat.S_IMODE(main.stat().st_mode) == 0o600


def test_track_names_a_skill_inside_and_a_wrong_state_is_a_usage_error(sqlite_owner, tmp_path):
    folder = write(tmp_path / "email", {"SKILL.md": "Hi.", "inner/SKILL.md": "Ho."})

    tracked = command("skill", "track", folder, "--person", "member")
    listed = command("skill", "proposals", "--state", "bogus", check=False)

    assert "inner is left out" in " ".join(tracked.stderr.split())
    assert ("'stale'" in listed.stderr, "str-enum" in listed.stderr) == (True, False)
