"""Loomio's export of a poll. All people and votes here are made up."""

import pytest

from sync_hermes.core.errors import Invalid
from tests.support.exports import answers, moments, read, sample

TITLE = "Renew the lease for two years"


def poll(*votes, options="A,B,C", number=7):
    """Each vote is `voter_id,voter_name,reason` and then its scores."""
    return [
        *("poll", "id,title,details", f"{number},Where to?,"),
        *("poll_options", "id,poll_id,name", f"1,{number},A"),
        *("votes", f"id,poll_id,voter_id,voter_name,reason,{options}"),
        *(f"9,{number},{vote}" for vote in votes),
    ]


def choices(*lines):
    return [(row.person, row.choice) for row in read(*lines).rows]


def test_a_poll_is_read_whole():
    reading = sample("loomio")

    assert answers(reading) == [
        ("Mara Lind", TITLE, "Agree", "Moving now is too risky."),
        ("Theo Park", TITLE, "Disagree", "It is too expensive."),
        ("Ines Roy", TITLE, "Agree", ""),
    ]
    assert moments(reading) == ["2026-03-16 09:02", "2026-03-17 10:01", "2026-03-17 11:01"]
    assert {(row.scenario, row.context, row.options) for row in reading.rows[:1]} == {
        ("loomio-41", "The landlord wants an answer.", ("Agree", "Disagree"))
    }
    assert reading.bad_rows == []


@pytest.mark.parametrize(
    ("ann", "bob", "expected"),
    [
        ("1,,1", ",1,", ["A, C", "B"]),
        ("0,5,3", "4,0,0", ["B", "A"]),
        ("3,2,1", ",2,3", ["A", "C"]),
        ("3,2,1", ",1,2", ["C", "B"]),
    ],
    ids=["several boxes", "scores", "ranked from the top score", "ranked from 1"],
)
def test_other_kinds_of_poll(ann, bob, expected):
    assert [pick for _, pick in choices(*poll(f"1,ann,,{ann}", f"2,bob,,{bob}"))] == expected


def test_the_undecided_are_counted_and_a_bad_score_is_a_bad_row():
    reading = read(*poll("1,ann,,1,,", "2,bob,,,,", "3,cy,,lots,,"))

    assert "Left out 1 person who chose no option." in reading.notes
    assert [(bad.line, bad.cause) for bad in reading.bad_rows] == [
        (11, "'A': 'lots' is not a score")
    ]


def test_two_voters_with_one_name_stay_two():
    assert choices(*poll("1,Sam,,1,,", "2,Sam,,,1,")) == [("Sam (1)", "A"), ("Sam (2)", "B")]


def test_an_option_may_be_named_like_a_column():
    assert choices(*poll("1,ann,Because,,1", options="Faith,Reason")) == [("ann", "Reason")]


def test_a_column_that_is_not_among_the_listed_options_is_no_option():
    lines = poll("1,ann,,5,,1", options="weight,A,B")
    lines[6:6] = ["2,7,B", "0,7,undecided"]
    assert choices(*lines) == [("ann", "B")]


def test_a_sections_name_may_stand_in_any_column():
    lines = [",,votes" if line == "votes" else line for line in poll("1,ann,,1,,")]
    assert choices(*lines) == [("ann", "A")]


def test_exports_joined_end_to_end():
    reading = read(*poll("1,ann,,1,,"), *poll("1,ann,,,1,", number=8))
    assert [(row.scenario, row.choice) for row in reading.rows] == [
        ("loomio-7", "A"),
        ("loomio-8", "B"),
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (poll(",,,1,,"), "anonymous poll"),
        (poll()[:6], "no votes"),
        (poll()[:2], "no readable title"),
        (["Export for Co-op", "", "Groups (1)", "Id,Key,Name", "7,x,Co-op"], "Export each poll"),
    ],
)
def test_an_export_without_anyones_votes_is_refused(lines, message):
    with pytest.raises(Invalid, match=message):
        read(*lines)
