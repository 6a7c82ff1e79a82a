"""A deleted choice comes back only when its person records it again on purpose."""

from datetime import UTC, datetime, timedelta

import pytest

from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES, PREVIEW_CHOICES, RECORD_CHOICES
from sync_hermes.api.merging import MERGE_PEOPLE
from tests.support.samples import row
from tests.support.site import command, command_json

MARK = "Zanzibar"
HERS = row("ada", "trip", question="Where do we go?", rationale=f"I like {MARK}.")
ROWS = [HERS, row("bo", "trip", question=None), row("ada", "other")]


def choices(site, person="ada"):
    return {one.scenario: one for one in site.operator.call(LIST_CHOICES, person=person).choices}


def delete(site, person="ada"):
    site.operator.call(DELETE_CHOICE, id=choices(site, person)["trip"].id)


def test_the_next_import_leaves_it_out_and_says_so(site):
    site.record(ROWS)
    delete(site)

    foreseen = site.operator.call(PREVIEW_CHOICES, team="crew", choices=ROWS)
    recorded = site.record(ROWS)

    assert (recorded, recorded.added) == (foreseen, 0)
    assert "Left out 1 choice deleted earlier" in recorded.notes[0]
    assert (list(choices(site)), MARK in site.dump()) == (["other"], False)
    assert site.record([HERS], team="another").added == 1


@pytest.mark.parametrize("as_herself", [False, True])
def test_a_file_does_not_bring_it_back_and_choice_add_does(sqlite_site, tmp_path, as_herself):
    site, file = sqlite_site, tmp_path / "choices.csv"
    file.write_text(f"person,scenario,choice,rationale\nada,trip,Yes,I like {MARK}.\n")
    command("import", file, "--team", "crew")
    env = {"SYNC_URL": site.url, "SYNC_API_KEY": site.key("ada", human=True)} if as_herself else {}
    command("choice", "delete", choices(site)["trip"].id, env=env)

    said = command("import", file, "--team", "crew", env=env).stderr
    assert ("deleted earlier" in said, choices(site)) == (True, {})

    anew = ("ada", "--team", "crew", "--scenario", "trip", "--choice", "No")
    assert command_json("choice", "add", *anew, env=env)["added"] == 1
    command("import", file, "--team", "crew", env=env)
    assert (choices(site)["trip"].choice, MARK in site.dump()) == ("No", False)


def test_she_can_send_it_again_herself_and_an_admin_cannot_for_her(sqlite_site):
    site = sqlite_site
    site.record(ROWS)
    delete(site)
    admin = site.member("boss", "admin")

    admin.post("/choices", json={"team": "crew", "choices": [HERS], "even_if_deleted": True})
    assert "trip" not in choices(site)

    herself = site.as_holder_of(site.key("ada", human=True))
    assert herself.call(RECORD_CHOICES, team="crew", choices=[HERS, ROWS[2]]).added == 0
    assert herself.call(RECORD_CHOICES, team="crew", choices=[HERS]).added == 1
    assert site.record(ROWS).notes == []


def test_a_decision_made_after_the_deletion_is_a_new_one(sqlite_site):
    site, now = sqlite_site, datetime.now(UTC)
    site.record([HERS | {"decided_at": (now - timedelta(days=1)).isoformat()}])
    delete(site)
    site.clock.advance(7200)

    assert site.record([HERS | {"decided_at": now.isoformat()}]).added == 0
    assert site.record([HERS | {"decided_at": (now + timedelta(hours=1)).isoformat()}]).added == 1


def test_the_scenario_that_only_her_row_described_keeps_its_question(sqlite_site):
    sqlite_site.record([HERS])
    delete(sqlite_site)

    sqlite_site.record(ROWS)

    assert choices(sqlite_site, "bo")["trip"].question == HERS["question"]


def test_it_stays_deleted_under_a_handle_that_was_merged(site):
    site.record([*ROWS, row("lovelace", "third")])
    delete(site)

    site.operator.call(MERGE_PEOPLE, old="ada", into="lovelace")

    assert site.record(ROWS).added == 0
