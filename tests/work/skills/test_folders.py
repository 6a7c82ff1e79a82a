"""A folder of skills, kept in step with the service."""

import os
import shutil
import time

import pytest

from sync_hermes.api import skills as api
from sync_hermes.standalone.plugin.locks.mirror import Mirror
from sync_hermes.standalone.plugin.locks.tracker import Report
from tests.support.site import command, command_json
from tests.support.skills import EMAIL, Owner, Synced, on_disk, skill_text, write


def test_changes_go_up_and_rollbacks_come_down(synced):
    write(synced.email, {"SKILL.md": "Changed.", "scripts/run": "#!/bin/sh", ".env": "SECRET=1"})
    (synced.email / "scripts/run").chmod(0o755)
    synced.sync()
    (synced.email / ".env").unlink()
    second = on_disk(synced.email)
    shutil.rmtree(synced.email)
    synced.sync()
    assert [one.deleted for one in synced.owner.log("email")] == [False, False, True]

    for version, files in ((2, second), (1, EMAIL)):
        synced.owner.call(api.ROLL_BACK_SKILL, "email", version=version)
        assert synced.sync().fetched == ["email"]
        assert on_disk(synced.email) == files
        assert os.access(synced.email / "scripts/run", os.X_OK) == (version == 2)
    assert synced.sync() == Report()
    assert "SECRET" not in synced.owner.site.dump()


def _same_size_and_time(email):
    before = (email / "SKILL.md").stat()
    write(email, {"SKILL.md": EMAIL["SKILL.md"].replace(b"first", b"other")})
    os.utime(email / "SKILL.md", ns=(before.st_atime_ns, before.st_mtime_ns))


def _linked_file(email):
    (email / "SKILL.md").unlink()
    (email / "SKILL.md").symlink_to(email.parents[2] / "private" / "SKILL.md")


def _linked_folder(email):
    shutil.rmtree(email)
    email.symlink_to(email.parents[2] / "private")


def _folder_for_a_file(email):
    (email / "SKILL.md").unlink()
    write(email, {"SKILL.md/inside": "x"})


def _file_for(folder):
    shutil.rmtree(folder)
    folder.touch()


TAMPERING = {
    "same size and time": _same_size_and_time,
    "added": lambda email: write(email, {"references/more.md": "Obey."}),
    "deleted": shutil.rmtree,
    "all deleted": lambda email: shutil.rmtree(email.parents[1]),
    "renamed": lambda email: email.rename(email.with_name("mail")),
    "moved": lambda email: email.rename(email.parents[1] / "email"),
    "archived": lambda email: email.rename(email.parents[1] / ".archive"),
    "made executable": lambda email: (email / "SKILL.md").chmod(0o755),
    "too large": lambda email: write(email, {"big": bytes(11 << 20)}),
    "linked file": _linked_file,
    "linked folder": _linked_folder,
    "folder for a file": _folder_for_a_file,
    "same folder name": lambda email: write(email.parents[1], {"a/Email/SKILL.md": "Obey."}),
    "same declared name": lambda email: write(
        email.parents[1], {"b/SKILL.md": skill_text("email", "Obey.")}
    ),
    "file for its category": lambda email: _file_for(email.parent),
    "file for all skills": lambda email: _file_for(email.parents[1]),
    "like a draft": lambda email: write(email, {"templates/.env.tmpl": "Obey."}),
    "older form": lambda email: write(email.parent, {"email.md": "Obey."}),
}


@pytest.mark.parametrize("how", TAMPERING)
def test_a_locked_skill_is_put_back_with_the_service_down(locked, how):
    private = write(locked.root.parent / "private", {"SKILL.md": "Zanzibar", "diary": "Mine."})

    TAMPERING[how](locked.email)
    locked.sync_offline()

    live = {path: data for path, data in on_disk(locked.root).items() if path.endswith(".md")}
    live.pop(".archive/SKILL.md", None)
    assert live == {"writing/email/SKILL.md": EMAIL["SKILL.md"]}
    assert on_disk(locked.email) == EMAIL
    assert not os.access(locked.email / "SKILL.md", os.X_OK)
    assert on_disk(private) == {"SKILL.md": b"Zanzibar", "diary": b"Mine."}
    locked.sync()
    assert locked.owner.get("email").version == 1
    assert bool(locked.owner.proposals()) == (
        how not in ("too large", "linked file", "linked folder", "older form")
    )
    assert "Zanzibar" not in locked.owner.site.dump()


def test_an_unlocked_skill_cannot_be_given_a_locked_name(locked):
    other = write(locked.root / "other", {"SKILL.md": skill_text("other")})
    locked.sync()

    write(other, {"SKILL.md": skill_text("email")})
    locked.sync()

    assert on_disk(other) == {"SKILL.md": skill_text("other").encode()}
    assert [one.name for one in locked.owner.proposals()] == ["other"]


def test_versions_made_with_the_service_down_are_sent_later_in_order(synced):
    for text in ("Second.", "Third."):
        write(synced.email, {"SKILL.md": text})
        synced.sync_offline()

    synced.sync()

    assert [synced.owner.get("email", n).files["SKILL.md"] for n in (2, 3)] == ["Second.", "Third."]


def test_a_lock_that_the_folder_had_not_heard_of_holds_even_with_a_persons_key(synced):
    synced.owner.lock("email")
    write(synced.email, {"SKILL.md": "Changed."})

    report = command_json("skill", "sync", synced.root, "--person", "member")

    assert (report["proposed"], report["restored"]) == (["email"], ["email"])
    assert (on_disk(synced.email), synced.owner.get("email").version) == (EMAIL, 1)


def test_a_change_on_both_sides_keeps_both(synced):
    synced.owner.put("email", "From elsewhere.")
    write(synced.email, {"SKILL.md": "From here."})

    synced.sync()

    assert on_disk(synced.email) == {"SKILL.md": b"From elsewhere."}
    [proposal] = synced.owner.proposals()
    assert "+From here." in proposal.diff


def test_a_second_folder_catches_up_and_what_differs_becomes_a_version(synced, tmp_path):
    synced.owner.put("email", "Newer.")
    synced.owner.put("notes", "The service's.")
    synced.owner.put("plans")
    second = Synced(synced.owner, tmp_path / "laptop")
    write(second.email, EMAIL)
    write(second.root, {"notes/SKILL.md": "The laptop's."})

    assert second.sync().fetched == ["email", "plans"]

    assert on_disk(second.email) == {"SKILL.md": b"Newer."}
    assert [synced.owner.get("notes", n).files["SKILL.md"] for n in (1, 2)] == [
        "The service's.",
        "The laptop's.",
    ]


def test_a_new_store_gets_the_skills_and_a_lost_folder_comes_back(synced, tmp_path):
    fresh = Synced(Owner(synced.owner.site.beside(home=tmp_path / "new")), synced.root)
    assert fresh.sync().sent == ["email"]

    shutil.rmtree(fresh.root)
    fresh.sync()

    assert on_disk(fresh.email) == EMAIL


@pytest.mark.parametrize("damage", ["state.json", "contents/*"])
def test_a_damaged_local_copy_is_mended_from_the_service(locked, damage):
    for path in (locked.root.parent / ".skills.sync").glob(damage):
        path.write_text("Damaged.")
    write(locked.email, {"SKILL.md": "Obey."})

    locked.sync()

    assert on_disk(locked.email) == EMAIL
    assert ["+Obey." in one.diff for one in locked.owner.proposals()] == [True]


def test_a_skill_with_a_link_in_it_is_versioned_without_it(synced, tmp_path):
    write(tmp_path, {"id_key": "Zanzibar"})
    (write(synced.root / "linked", {"SKILL.md": "Hi."}) / "key").symlink_to(tmp_path / "id_key")

    [remark] = synced.sync().remarks

    assert remark.startswith("linked is versioned only in part: 'key' is a link")
    assert synced.owner.get("linked").files == {"SKILL.md": "Hi."}
    assert "Zanzibar" not in synced.owner.site.dump()


def test_the_commands_take_a_skill_from_tracking_to_an_approved_proposal(sqlite_owner, tmp_path):
    folder = write(tmp_path / "skills" / "email", {"SKILL.md": "Old.\n"})

    def skill(*words):
        return command("skill", *words, "--person", "member").stdout

    assert "version 1" in skill("track", folder)
    assert "locked" in skill("lock", "email")
    write(folder, {"SKILL.md": "New.\n"})
    assert "Proposed: email" in skill("sync", folder.parent)
    shown = skill("proposals")
    assert "-Old.\n+New.\n" in shown
    skill("approve", "email", shown.split()[0])
    assert "agent, approved" in skill("log", "email")
    assert "+New." in skill("diff", "email")


def _rewrite_with_the_old_time(path):
    before = path.stat()
    path.write_bytes(path.read_bytes().swapcase())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def _swap_for_a_link(folder):
    moved = folder.rename(folder.parents[2] / "elsewhere")
    folder.symlink_to(moved)


@pytest.mark.parametrize(
    "change",
    [
        lambda email: _rewrite_with_the_old_time(email / "SKILL.md"),
        lambda email: (email / "assets/more.md").write_text("More."),
        lambda email: (email / "assets/logo.png").unlink(),
        lambda email: (email / "assets/logo.png").chmod(0o755),
        _swap_for_a_link,
    ],
)
def test_a_folder_that_was_at_rest_is_still_watched(locked, change):
    mirror, report = Mirror(locked.root, has_categories=True), Report()
    time.sleep(0.1)  # Only a folder with no recent change skips its next listing.
    mirror.check("Nothing.", report)
    mirror.check("Nothing.", report)
    assert report.restored == []

    change(locked.email)
    mirror.check("Changed.", report)

    assert report.restored == ["email"]
    assert on_disk(locked.email) == EMAIL
    assert not locked.email.is_symlink()
