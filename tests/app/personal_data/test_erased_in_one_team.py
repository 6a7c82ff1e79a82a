"""The automatic backup loses a person also where their handle stays free in other teams."""

import shutil

import pytest

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.audit import VERIFY_AUDIT
from sync_hermes.api.backups import BACK_UP, RESTORE
from sync_hermes.api.captures import CAPTURE_DECISION, MATCH_SPEAKER
from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.merging import DROP_ALIAS, MERGE_PEOPLE
from sync_hermes.api.personal_data import READMIT_HANDLE
from tests.app.personal_data.test_erased_files import DECIDED, MEETING, files_with, restored
from tests.app.personal_data.test_export_and_erase import erase
from tests.support.lived_in import MARK, OTHERS_WORDS
from tests.support.samples import row

URL = "https://sync.example.com"


@pytest.fixture
def lead(sqlite_site):
    lead = sqlite_site.member("lead", "owner")
    rows = [row("zelda", rationale=MARK), row("ada", rationale=OTHERS_WORDS), row("bo", "s2")]
    lead.post("/choices", json={"team": "crew", "choices": rows}).raise_for_status()
    return lead


def back_up_as_a_migration_does(site):
    path = site.settings.home / "backups" / "format-0027.db"
    site.operator.call(BACK_UP, path=str(path))
    return path


def join_by_invite(site, lead, person):
    link = lead.post("/team/crew/invites", json={"person": person, "url": URL}).json()["url"]
    site.http(link.rpartition("/")[2]).post("/invite/accept", json={"url": URL}).raise_for_status()


def erase_oneself(site, person):
    own = site.http(site.key(person, human=True))
    assert own.post("/erase", json={"confirm": person}).json()["notes"] == []


def reasons(site, person):
    return [one.rationale for one in site.operator.call(LIST_CHOICES, person=person).choices]


def test_someone_who_joined_by_an_admins_invite_goes_from_those_teams_only(
    sqlite_site, lead, tmp_path
):
    site = sqlite_site
    site.record([row("cy", moved_by="zelda")], "board")
    backup = back_up_as_a_migration_does(site)
    join_by_invite(site, lead, "zelda")

    erase_oneself(site, "zelda")

    assert files_with(site.settings.home, MARK) == []
    back = restored(site, backup, tmp_path / "back")
    assert (reasons(back, "ada"), back.operator.call(VERIFY_AUDIT).ok) == ([OTHERS_WORDS], True)
    assert back.operator.call(LIST_CHOICES, person="cy").choices[0].moved_by == ["zelda"]
    again = [row("zelda", "later"), row("ada", "later")]
    assert [back.record(again, team).added for team in ("crew", "board")] == [1, 2]


@pytest.mark.parametrize("alias", ["kept", "dropped"])
def test_a_handle_that_an_admin_merged_goes_with_its_person(sqlite_site, lead, tmp_path, alias):
    site = sqlite_site
    backup = back_up_as_a_migration_does(site)
    lead.post("/people/merge", json={"old": "zelda", "into": "bo"}).raise_for_status()
    if alias == "dropped":
        site.operator.call(DROP_ALIAS, alias="zelda")

    erase(site, "bo")

    assert files_with(site.settings.home, MARK) == []
    assert reasons(restored(site, backup, tmp_path / "back"), "ada") == [OTHERS_WORDS]


def test_someone_who_was_merged_stays_when_a_later_holder_of_the_handle_is_erased(
    sqlite_site, lead, tmp_path
):
    site, call = sqlite_site, sqlite_site.operator.call
    backup = back_up_as_a_migration_does(site)
    call(MERGE_PEOPLE, old="zelda", into="bo")
    call(DROP_ALIAS, alias="zelda")
    call(ADD_MEMBER, team="crew", person="zelda")

    erase(site, "zelda")

    assert reasons(restored(site, backup, tmp_path / "back"), "zelda") == [MARK]


def test_a_backup_that_missed_the_erasure_loses_her_after_a_readmission_too(sqlite_site, lead):
    site = sqlite_site
    backup = back_up_as_a_migration_does(site)
    content = backup.read_bytes()
    erase(site, "zelda")
    site.operator.call(READMIT_HANDLE, handle="zelda")
    backup.write_bytes(content)

    site.beside()

    assert files_with(backup.parent, MARK) == []


def test_a_speaker_who_joined_after_the_backup_is_erased_from_it(sqlite_site, lead):
    site, call = sqlite_site, sqlite_site.operator.call
    said = MEETING.replace("Zelda", "Zee").replace(MARK, "Samarkand")
    decided = [{**DECIDED[0], "owner": "Ada", "quote": said.splitlines()[0].partition(": ")[2]}]
    call(CAPTURE_DECISION, team="crew", transcript=said, decisions=decided)
    backup = back_up_as_a_migration_does(site)
    assert files_with(backup.parent, "Samarkand")
    join_by_invite(site, lead, "newcomer")
    call(MATCH_SPEAKER, team="crew", name="Zee", person="newcomer")

    erase_oneself(site, "newcomer")

    assert files_with(site.settings.home, "Samarkand") == []


@pytest.mark.parametrize("store", ["an earlier state", "unrelated"])
def test_people_whom_the_store_never_had_are_not_taken_for_erased(sqlite_site, tmp_path, store):
    site, other = sqlite_site, sqlite_site.beside(home=tmp_path / "other")
    site.record([row("ada")])
    if store == "an earlier state":
        site.operator.call(BACK_UP, path=str(tmp_path / "earlier.db"))
        other.operator.call(RESTORE, path=str(tmp_path / "earlier.db"))
        other = other.beside()
    site.record([row("zelda", rationale=MARK)])
    backup = back_up_as_a_migration_does(site)
    shutil.copytree(backup.parent, other.settings.home / "backups")
    other.record([row("cy"), row("di")])

    erase(other, "cy")

    kept = other.settings.home / "backups" / backup.name
    back = restored(site, kept, tmp_path / "back")
    assert (reasons(back, "zelda"), len(reasons(back, "ada"))) == ([MARK], 1)
