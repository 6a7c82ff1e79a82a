"""The preview of an upload: what it shows of columns, people and rows, and how that is changed."""

import pytest

from sync_hermes.api.access import LIST_MEMBERS, REMOVE_MEMBER
from sync_hermes.api.choices import LIST_CHOICES
from tests.support.console import Visitor
from tests.support.exports import EXPORTS

pytestmark = pytest.mark.slow

UPLOAD = "/teams/crew/upload"


@pytest.fixture
def mara(sqlite_site):
    return Visitor.signed_in(sqlite_site, "mara", "owner", "crew")


def preview(visitor, *lines):
    return visitor.send(UPLOAD, "preview", files={"file": ("a.csv", "\n".join(lines).encode())})


def choices_of(site, person):
    found = site.operator.call(LIST_CHOICES, person=person).choices
    return sorted((one.question, one.choice, one.rationale) for one in found)


def members(site):
    return [one.person for one in site.operator.call(LIST_MEMBERS, team="crew").members]


def test_a_column_is_changed_and_only_what_was_previewed_is_recorded(sqlite_site, mara):
    first = preview(mara, "Name,Go?,Comments,Stay?", "ann,No,Too dear,Yes")
    assert all(part in first.text for part in ("New to the team: ann", "1 ignored column"))

    changed = mara.send_from(first, "record", **{"column:3": "rationale", "column:4": "ignore"})
    assert "Record 1 choice" in changed.text
    assert members(sqlite_site) == ["mara"]

    mara.send_from(changed, "record")
    assert choices_of(sqlite_site, "ann") == [("Go?", "No", "Too dear")]


def test_doubts_about_a_column_and_a_name_are_asked_before_anything_is_recorded(sqlite_site, mara):
    page = preview(mara, (EXPORTS / "journal-name.csv").read_text("utf-8"))
    assert "Which column says who decided?" in page.text
    assert page.form("record") is None

    page = mara.send_from(page, "change", **{"doubt:0": "#5=person"})
    assert "Who is 'Mara Lind'?" in page.text
    assert page.form("record") is None

    mara.send_from(mara.send_from(page, "change", **{"who:Mara Lind": "mara"}), "record")
    assert (members(sqlite_site), len(choices_of(sqlite_site, "mara"))) == (["mara"], 2)


def test_a_member_takes_a_journal_as_their_own(sqlite_site):
    theo = Visitor.signed_in(sqlite_site, "theo", team="crew")
    page = preview(theo, "Question,Choice", "Go?,No")

    refused = theo.send_from(page, "change", person="boss")
    assert "may not record for boss" in refused.text

    theo.send_from(theo.send_from(refused, "change", person="theo"), "record")
    assert choices_of(sqlite_site, "theo") == [("Go?", "No", "")]


def test_a_journal_with_titles_for_questions_is_settled_in_the_preview(sqlite_site, mara):
    page = preview(mara, "Name,Decision,Why", "Renew the lease,No,Too dear")
    assert "may hold the title of each decision" in page.text

    page = mara.send_from(page, "change", **{"doubt:0": "#1=question #2=choice"})
    mara.send_from(mara.send_from(page, "change", person="mara"), "record")

    assert choices_of(sqlite_site, "mara") == [("Renew the lease", "No", "Too dear")]


def test_a_change_that_cannot_be_made_keeps_the_preview(mara):
    page = mara.send_from(preview(mara, "Name,Go?", "ann,No"), "change", **{"column:2": "ignore"})
    assert all(part in page.text for part in ("was not made", "no question", "Record 1 choice"))


def test_rows_are_marked_wherever_they_stand(mara):
    plain = [f"p{number},Go?,Yes|No,No,," for number in range(20)]
    page = preview(
        mara,
        "person,question,options,choice,moved_by,decided_at",
        *plain,
        "p0,Go?,,Yes,,",
        "ann,Go?,,Perhaps,,",
        "bob,Go?,,No,ghost,",
        "cy,Go?,,No,,2190-01-01",
    )

    assert "left out line 22 has their later answer" in page.text
    assert "23 left out 'Perhaps' is not one of" in page.text
    assert "check moved_by names 'ghost'" in page.text
    assert "check its date, 2190-01-01, is in the future" in page.text


def test_uploading_again_does_not_bring_back_a_removed_member(sqlite_site, mara):
    lines = "Name,Go?", "ann,No", "bob,Yes"
    mara.send_from(preview(mara, *lines), "record")
    sqlite_site.operator.call(REMOVE_MEMBER, team="crew", person="bob")

    again = preview(mara, *lines)
    mara.send_from(again, "record")

    assert "no longer in the team" in again.text
    assert members(sqlite_site) == ["ann", "mara"]


def test_a_wide_survey_can_be_sent_with_all_its_controls(mara):
    questions = [f"Plan {number}?" for number in range(300)]
    page = preview(mara, ",".join(["Name", *questions]), "ann" + ",No" * 300)
    controls = {attrs["name"]: "" for tag, attrs in page.elements if tag == "select"}

    assert "300 new" in mara.send_from(page, "record", **controls).text
