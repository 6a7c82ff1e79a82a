"""Who an input brings into a team, and which of its rows are marked."""

from importlib import import_module

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations

from sync_hermes.api.access import ADD_MEMBER, LIST_MEMBERS, REMOVE_MEMBER
from sync_hermes.api.choices import LIST_CHOICES, PREVIEW_CHOICES
from sync_hermes.api.merging import MERGE_PEOPLE
from sync_hermes.core.errors import Conflict, Invalid
from tests.support.samples import row


def members(site):
    return [one.person for one in site.operator.call(LIST_MEMBERS, team="crew").members]


def lookalikes(site, *names):
    rows = [row(name, "s2") for name in names]
    found = site.operator.call(PREVIEW_CHOICES, team="crew", choices=rows, check_names=True)
    return {one.name: one.may_be for one in found.lookalikes}


def marks(recorded):
    return [(one.line, one.left_out, one.cause) for one in recorded.marks]


def test_the_reply_says_who_is_new(site):
    assert site.record([row("ann"), row("bob")]).new_people == ["ann", "bob"]
    assert site.record([row("ANN", "s2"), row("cy")]).new_people == ["cy"]


def test_other_spellings_of_a_members_name_are_found(sqlite_site):
    spellings = {
        "Mara Lind": ["mara.lind", "Lind, Mara", "Mara Lnid", "Mara Lynd", "Mara", "M. Lind"],
        "José Müller": ["Jose Muller", "José Mueller", "Jose A. Müller", "jmuller"],
        "theo": ["Theo Park", "Teo", "@theo"],
    }
    sqlite_site.record([row(member) for member in spellings])

    found = lookalikes(sqlite_site, *(name for names in spellings.values() for name in names))

    assert found == {name: [member] for member, names in spellings.items() for name in names}


def test_ids_addresses_and_different_names_are_new_people(sqlite_site):
    known = ["p1", "voter-10", "voter a", "mara@example.org", "0xa11ce", "ann", "Mara", "Sam Lind"]
    sqlite_site.record([row(member) for member in known])

    new = ["p2", "voter-11", "voter b", "mara@example.com", "0xa11cf", "dan", "Sara", "Sam Park"]
    assert lookalikes(sqlite_site, *new) == {}


def test_two_spellings_of_one_new_name_are_found(sqlite_site):
    assert lookalikes(sqlite_site, "Zoë Roy", "Zoe Roy") == {"Zoe Roy": ["Zoë Roy"]}


def test_recording_waits_until_each_name_is_settled(site):
    site.record([row("Mara Lind"), row("Theo Park")])
    rows = [row("Mara Lnid", "s2"), row("Theo", "s2", moved_by="Mara Lnid")]

    with pytest.raises(Conflict, match="--same 'Mara Lnid=Mara Lind'"):
        site.record(rows, check_names=True, names={"Theo": "Theo"})
    assert members(site) == ["Mara Lind", "Theo Park"]

    settled = site.record(rows, check_names=True, names={"Theo": "Theo", "mara lnid": "Mara Lind"})
    assert (settled.new_people, members(site)) == (["Theo"], ["Mara Lind", "Theo", "Theo Park"])
    assert site.operator.call(LIST_CHOICES, person="Theo").choices[0].moved_by == ["Mara Lind"]


def test_a_program_that_does_not_ask_for_the_check_is_not_stopped(sqlite_site):
    sqlite_site.record([row("Mara Lind")])
    assert sqlite_site.record([row("Mara Lnid")]).new_people == ["Mara Lnid"]


def test_a_name_cannot_be_used_to_record_for_someone_else(sqlite_site):
    member = sqlite_site.member("member")
    body = {"team": "crew", "choices": [row()], "names": {"member": "boss"}}
    assert member.post("/choices", json=body).status_code == 403


def test_a_removed_member_stays_out_until_added_again(site):
    rows = [row("ann"), row("bob"), row("bob", "s2")]
    site.record(rows[:2])
    site.operator.call(REMOVE_MEMBER, team="crew", person="bob")

    again = site.record(rows)

    assert (members(site), again.added, again.new_people) == (["ann"], 0, [])
    assert [mark[:2] for mark in marks(again)] == [(2, True), (3, True)]
    with pytest.raises(Invalid, match="team add-member"):
        site.record(rows[2:])
    assert site.record(rows, team="other").added == 3

    site.operator.call(ADD_MEMBER, team="crew", person="bob")
    assert site.record(rows).added == 1


def test_someone_removed_before_the_upgrade_stays_out(site):
    site.record([row("ann"), row("bob")])
    site.sql("DELETE FROM members WHERE person_id IN (SELECT id FROM people WHERE handle = 'bob')")
    site.sql("DROP TABLE former_members")
    upgrade = import_module("sync_hermes.app.migrations.versions.0029_former_members").upgrade
    with site.service.database.connect() as db, Operations.context(MigrationContext.configure(db)):
        upgrade()
        db.commit()

    assert site.record([row("ann", "s2"), row("bob", "s2")]).added == 1
    assert members(site) == ["ann"]


def test_a_removed_member_does_not_return_under_an_alias_or_a_slip(sqlite_site):
    sqlite_site.record([row("ann"), row("Mara Lind"), row("0xA1", "s2")])
    sqlite_site.operator.call(MERGE_PEOPLE, old="0xA1", into="Mara Lind")
    sqlite_site.operator.call(REMOVE_MEMBER, team="crew", person="Mara Lind")

    sqlite_site.record([row("ann", "s3"), row("0xA1", "s3")])

    assert members(sqlite_site) == ["ann"]
    assert lookalikes(sqlite_site, "Mara Lnid") == {"Mara Lnid": ["Mara Lind"]}


def test_no_row_replaces_another_silently(sqlite_site):
    dated = [
        row("sam", choice=it, decided_at=day)
        for it, day in (("No", "2025-03-02"), ("Yes", "2025-03-01"))
    ]

    assert marks(sqlite_site.record(dated)) == [(2, True, "line 1 has their later answer")]
    assert marks(sqlite_site.record(dated[1:])) == [(1, True, "a later choice of theirs is stored")]


def test_the_lines_that_replace_a_stored_choice_are_named(sqlite_site):
    sqlite_site.record([row("ann", choice="No"), row("sam", choice="No")])

    again = sqlite_site.record([row("ann", choice="No"), row("sam", choice="Yes")])

    assert again.notes == ["A stored choice is replaced by line 2 (sam)."]


def test_a_future_date_and_a_stranger_in_moved_by_are_marked(sqlite_site):
    sqlite_site.record([row("ann")])
    recorded = sqlite_site.record(
        [
            row("bob", moved_by="@ann|cy|nobody"),
            row("cy", moved_by="anne"),
            row("di", decided_at="2190-01-01"),
        ]
    )

    assert recorded.added == 3
    assert marks(recorded) == [
        (2, False, "moved_by names 'anne', who is not in the team"),
        (3, False, "its date, 2190-01-01, is in the future"),
    ]
