import random

import pytest

from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES
from tests.support.samples import CAUTIOUS, THRIFTY
from tests.support.voting import coin_flips, two_camps, vote, votes_by


def cast(scenario, **counts):
    choices = [choice for choice, count in counts.items() for _ in range(count)]
    return [vote(f"p{n}", scenario, one, 0, options="Yes|No|Pass") for n, one in enumerate(choices)]


def test_only_a_real_split_is_a_fault_line(site, view):
    site.record(
        cast("even", Yes=20, No=19, Pass=1)
        + cast("uneven", Yes=28, No=12)
        + cast("thin", Yes=7, No=7)
        + cast("two votes", Yes=1, No=1)
        + cast("passes", Yes=20, Pass=20)
        + cast("nearly all", No=37, Yes=3)
    )

    found = view(site, "fault-lines")

    assert [line.scenario for line in found.fault_lines] == ["even", "thin", "uneven"]
    assert found.fault_lines[0].counts == {"Yes": 20, "No": 19, "Pass": 1}
    assert [(one.scenario, one.option) for one in found.common_ground] == [
        ("passes", "Yes"),
        ("nearly all", "No"),
    ]
    assert 'most on "Adopt motion even?" (20 "Yes", 19 "No", 1 "Pass")' in found.summary


@pytest.mark.parametrize("people", [3, 8, 50])
def test_planted_camps_are_found_and_random_teams_have_none(sqlite_site, view, people):
    sqlite_site.record(two_camps(people, 24))
    sqlite_site.record(coin_flips(people, 24), team="random")

    camps = [view(sqlite_site, "fault-lines", person=f"p{n}").your_camp for n in range(people)]

    assert len(set(camps[::2])) == len(set(camps[1::2])) == 1
    assert {camps[0], camps[1]} == {"A", "B"}
    assert view(sqlite_site, "fault-lines", "random").camps == []
    assert "no stable camps" in view(sqlite_site, "fault-lines", "random").summary


def test_a_camp_shows_its_positions_but_not_if_it_is_one_person(sqlite_site, view):
    sqlite_site.record(two_camps(8, 24))
    sqlite_site.record(two_camps(3, 24), team="three")

    found = view(sqlite_site, "fault-lines")

    first = found.camps[0].positions[0]
    assert (first.votes, first.out_of, first.others, first.others_out_of) == (4, 4, 0, 4)
    assert "p0" not in found.model_dump_json()
    assert [camp.positions for camp in view(sqlite_site, "fault-lines", "three").camps] == [[], []]


def test_an_answer_in_someones_own_words_is_counted_and_not_shown(sqlite_site, view):
    answers = [
        "Lisbon",
        "Lisbon",
        "Porto",
        "Porto",
        "Not abroad, Zanzibar was enough",
        "Ask me later on",
    ]
    sqlite_site.record([vote(f"p{n}", "s", one, 0, options="") for n, one in enumerate(answers)])

    [line] = view(sqlite_site, "fault-lines").fault_lines

    assert line.counts == {"Lisbon": 2, "Porto": 2, "(other)": 2}


def test_a_majority_that_a_camp_opposes_is_no_common_ground(sqlite_site, view):
    sqlite_site.record(votes_by(lambda _, p, s: s == 0 or (p < 5) == s % 2, 30, 20))

    found = view(sqlite_site, "fault-lines")

    assert [camp.people for camp in found.camps] == [25, 5]
    assert [one.scenario for one in found.common_ground] == ["s0"]


@pytest.mark.parametrize("planted", [True, False])
def test_the_signals_that_set_sides_apart(sqlite_site, view, planted):
    draw = random.Random(0)

    def reasoned(row):
        even = int(row["person"][1:]) % 2 == 0 if planted else draw.random() < 0.5
        return row | {"rationale": draw.choice(CAUTIOUS if even else THRIFTY)}

    rows = two_camps(12, 12)
    sqlite_site.record([reasoned(row) for row in rows])

    found = view(sqlite_site, "fault-lines", person="p0")

    own = next(camp for camp in found.camps if camp.name == found.your_camp)
    line = found.fault_lines[0]
    taken = next(r["choice"] for r in rows if (r["person"], r["scenario"]) == ("p0", line.scenario))
    assert [one.signal for one in own.signals][:1] == ["caution"] * planted
    assert [one.signal for one in line.signals if one.side == taken][:1] == ["caution"] * planted


def test_a_view_follows_each_new_or_deleted_choice(site, view):
    site.record([*cast("s", Yes=2, No=1), vote("p0", "Zanzibar", "Yes", 1)])
    assert view(site, "fault-lines").fault_lines[0].counts == {"Yes": 2, "No": 1}

    site.record([vote("p3", "s", "No", 2)])
    assert view(site, "fault-lines").fault_lines[0].counts == {"Yes": 2, "No": 2}

    for choice in site.operator.call(LIST_CHOICES, person="p0").choices:
        site.operator.call(DELETE_CHOICE, id=choice.id)
    assert "Zanzibar" not in site.dump()
    assert view(site, "fault-lines").fault_lines[0].counts == {"Yes": 1, "No": 2}
