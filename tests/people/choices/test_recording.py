from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from sync_hermes.api.access import LIST_MEMBERS, LIST_TEAMS
from sync_hermes.api.choices import DELETE_CHOICE, GET_RECENT_DECISIONS, LIST_CHOICES
from sync_hermes.core.errors import Invalid, Unavailable
from tests.support.samples import CAUTIOUS, row, rows_of


def choices_of(site, person="member"):
    return site.operator.call(LIST_CHOICES, person=person).choices


def test_every_column_comes_back_and_the_team_and_people_are_created(site):
    given = {
        "Person": "Member",
        "Question": "Where to?",
        "Options": "North | South",
        "Choice": "south",
        "First Choice": "NORTH",
        "Rationale": "Line one.\nLine two, with 'quotes' and 100%.",
        "Moved By": "guide|Guide|scout",
        "Decided At": "2025-06-01T14:00:00+02:00",
    }

    site.record([given])

    [stored] = choices_of(site)
    assert stored.model_dump(exclude={"id"}) == {
        "team": "crew",
        "scenario": "Where to?",
        "question": "Where to?",
        "choice": "South",
        "first_choice": "North",
        "rationale": given["Rationale"],
        "moved_by": ["guide", "scout"],
        "decided_at": datetime(2025, 6, 1, 12, tzinfo=UTC),
        "dated": True,
        "recorded_by": None,
    }
    assert [m.person for m in site.operator.call(LIST_MEMBERS, team="crew").members] == ["Member"]


def test_recording_again_gives_the_same_totals_and_changes_nothing(site):
    rows = [*rows_of("member", CAUTIOUS), row("MEMBER", "undated"), row("other", "undated")]
    first = site.record(rows)
    before = site.sql("SELECT * FROM choices ORDER BY id"), site.sql("SELECT * FROM profiles")

    second = site.record(rows)

    assert (first.choices, first.people, first.scenarios, first.added) == (14, 2, 13, 14)
    assert (second.choices, second.people, second.scenarios, second.unchanged) == (14, 2, 13, 14)
    after = site.sql("SELECT * FROM choices ORDER BY id"), site.sql("SELECT * FROM profiles")
    assert after == before


def test_the_latest_choice_stands_by_date_and_then_by_row(site):
    def dated(choice, day):
        return row(choice=choice, decided_at=f"2025-01-{day:02}")

    recorded = site.record([dated("A", 9), dated("B", 9), dated("C", 2)])
    assert (recorded.choices, choices_of(site)[0].choice) == (1, "B")

    assert site.record([dated("older", 5)]).unchanged == 1
    assert choices_of(site)[0].choice == "B"

    assert site.record([row(choice="now")]).updated == 1
    site.record([dated("B", 9)])
    assert [choice.choice for choice in choices_of(site)] == ["now"]


def test_a_bad_row_stops_everything_unless_it_is_skipped(site):
    rows = [
        row("a", options="Yes|No", question="Ship it?"),
        row("b", choice="Maybe"),
        row("c", question="Paint it?", line=17),
        row("d", first_choice="no"),
    ]

    with pytest.raises(Invalid) as refusal:
        site.record(rows)

    assert "line 2: 'Maybe' is not one of the scenario's options (Yes | No)" in str(refusal.value)
    assert "line 17: scenario 's1' is 'Ship it?' on line 1" in str(refusal.value)
    assert site.operator.call(LIST_TEAMS).total == 0
    recorded = site.record(rows, skip_bad=True)
    assert (recorded.people, [bad.line for bad in recorded.skipped]) == (2, [2, 17])


def test_an_import_that_fails_half_way_leaves_nothing(site):
    site.sql("ALTER TABLE profiles RENAME TO away")
    with pytest.raises(Unavailable):
        site.record(rows_of("member", CAUTIOUS))
    site.sql("ALTER TABLE away RENAME TO profiles")

    counts = [site.sql(f"SELECT count(*) FROM {t}") for t in ("teams", "people", "choices")]
    assert counts == [[(0,)]] * 3
    assert [entry.outcome for entry in site.audit()] == ["failed"]


def test_a_scenario_is_described_on_any_row_or_in_a_later_import(site):
    site.record([row("first"), row("second")])
    assert choices_of(site, "first")[0].question == "s1"

    site.record([row("third"), row("fourth", question="Ship it?")])

    assert choices_of(site, "first")[0].question == "Ship it?"


def test_a_second_file_with_the_same_ids_cannot_reword_the_first_unasked(site):
    site.record([row(question="Shipp it?")])

    with pytest.raises(Invalid, match="--reword"):
        site.record([row(question="Close the office?", choice="No")])
    assert (choices_of(site)[0].question, choices_of(site)[0].choice) == ("Shipp it?", "Yes")

    site.record([row(question="Ship it?")], reword=True)
    assert choices_of(site)[0].question == "Ship it?"


def test_a_choice_that_loses_to_a_later_one_is_mentioned_and_a_wrong_date_can_be_mended(site):
    site.record([row(choice="A", decided_at="2124-03-15")])

    assert "1 choice dated before" in site.record([row(choice="B", decided_at="20240315")]).notes[0]
    site.record([row(choice="B")])
    site.record([row(choice="B", rationale="At last.", decided_at="20240315")])

    [mended] = choices_of(site)
    assert (mended.rationale, mended.decided_at) == ("At last.", datetime(2024, 3, 15, tzinfo=UTC))


def test_skipping_takes_malformed_rows_too_but_some_row_must_be_left(site):
    stray, undatable = row(options="A|B"), row(scenario="s2", decided_at=45366.5)

    with pytest.raises(Invalid, match="2 bad rows"):
        site.record([stray, undatable], skip_bad=True)
    assert site.operator.call(LIST_TEAMS).total == 0

    recorded = site.record([undatable, stray, row(scenario="s3")], skip_bad=True)
    assert (recorded.added, [bad.line for bad in recorded.skipped]) == (1, [1, 2])


def test_recent_decisions_are_newest_first_across_teams(site):
    site.record(
        [row(scenario="old", decided_at="2020-01-01"), row(scenario="a"), row(scenario="b")]
    )
    site.record([row(scenario="middle", decided_at="2024-01-01")], team="club")

    recent = site.operator.call(GET_RECENT_DECISIONS, person="member", limit=3).decisions

    assert [decision.scenario for decision in recent] == ["b", "a", "middle"]
    page = site.operator.call(LIST_CHOICES, person="member", team="CREW", limit=1, offset=2)
    assert ([choice.scenario for choice in page.choices], page.total) == (["old"], 3)


def test_a_deleted_choice_leaves_no_word_behind(site):
    secret = row(
        scenario="Zanzibar?",
        choice="Zanzibar",
        rationale="Zanzibar is far too risky and dangerous.",
    )
    site.record([*rows_of("member", CAUTIOUS[:2]), row("other", "shared"), secret])
    site.record([row(scenario="shared", choice="Zanzibar, in my words")])
    assert "Zanzibar" in site.profile("member").model_dump_json()

    for choice in choices_of(site)[:2]:
        site.operator.call(DELETE_CHOICE, id=choice.id)

    assert site.profile("member").choices_count == 2
    assert "Zanzibar" not in site.dump()


def test_imports_at_the_same_time_all_land(site):
    def record(number):
        return site.record(rows_of(f"p{number}", CAUTIOUS[:3]) + rows_of("shared", CAUTIOUS[:3]))

    with ThreadPoolExecutor(6) as pool:
        added = [recorded.added for recorded in pool.map(record, range(6))]

    assert sum(added) == 7 * 3
    assert len({site.profile(f"p{number}").context_block for number in range(6)}) == 1
