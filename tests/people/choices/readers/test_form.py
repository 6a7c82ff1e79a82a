"""A form's response sheet. All people and answers here are made up."""

import pytest

from sync_hermes.core.errors import Invalid
from sync_hermes.people.choices.readers import ParsedFile, ReadOptions, read_bytes


def read(*lines: str, options: ReadOptions | None = None) -> ParsedFile:
    return read_bytes("\n".join(lines).encode(), "form.csv", options or ReadOptions())


def answers(reading: ParsedFile) -> list[tuple[str, str | None, str, str]]:
    return [(row.person, row.question, row.choice, row.rationale) for row in reading.rows]


def test_google_forms() -> None:
    reading = read(
        "Timestamp,Name,Email Address,Score,Ship now?,Why?,Which vendor?,Why?",
        "2024/03/05 2:03:11 PM GMT+1,Ann,ann@example.org,0,No,Too soon,Acme,Cheap",
        "2024/03/06 9:00:00 AM GMT+1,Bob,bob@example.org,0,,Unsure,Brill,",
    )
    assert answers(reading) == [
        ("ann@example.org", "Ship now?", "No", "Too soon"),
        ("ann@example.org", "Which vendor?", "Acme", "Cheap"),
        ("bob@example.org", "Which vendor?", "Brill", ""),
    ]
    assert [row.line for row in reading.rows] == [2, 2, 3]
    assert str(reading.rows[0].decided_at) == "2024-03-05 13:03:11+00:00"
    assert reading.notes == [
        "Read as a form: 2 questions, with people named by 'Email Address'.",
        "Ignored columns: 'Name', 'Score'.",
    ]


def test_microsoft_forms_answered_without_signing_in() -> None:
    reading = read(
        "ID,Start time,Completion time,Email,Name,Your name,Ship now?,Points - Ship now?,Why?2",
        "1,3/15/24 9:00:00,3/15/24 9:05:00,anonymous,,Ann,No,0,Too soon",
    )
    assert answers(reading) == [("Ann", "Ship now?", "No", "Too soon")]
    assert str(reading.rows[0].decided_at) == "2024-03-15 09:05:00+00:00"


@pytest.mark.parametrize("first", ["Question 1", "Q1", "Lunch", "Why do users leave?"])
def test_a_plain_sheet_under_a_title(first: str) -> None:
    reading = read("Team poll", "", f"name;{first};Venue", "ann;A, or B;Hall")
    assert answers(reading) == [("ann", first, "A, or B", ""), ("ann", "Venue", "Hall", "")]


@pytest.mark.parametrize(
    "follow_up",
    ["Why or why not?", "Why? (optional)", "Why?.1", "Q1 reason", "Please explain your answer"],
)
def test_follow_ups(follow_up: str) -> None:
    reading = read(f"name,Ship now?,{follow_up}", "ann,No,Too soon")
    assert answers(reading) == [("ann", "Ship now?", "No", "Too soon")]


def test_a_bad_response_is_named_once() -> None:
    reading = read("Timestamp,Name,Q1,Q2", "soon,ann,A,B", ",,A,B", ",cy,A,")
    assert answers(reading) == [("cy", "Q1", "A", "")]
    assert [bad.line for bad in reading.bad_rows] == [2, 3]
    assert reading.bad_rows[1].cause == "'Name' names no person"


@pytest.mark.parametrize(
    "lines",
    [
        ("Timestamp,Ship now?", "2024-03-05,No"),
        ("Ship now?,Which vendor?", "No,Acme"),
        ("ID,Email,Name,Ship now?", "1,anonymous,,No"),
    ],
)
def test_an_anonymous_form_is_told_so(lines: tuple[str, str]) -> None:
    with pytest.raises(Invalid, match=r"anonymous form.*--person-column"):
        read(*lines)


@pytest.mark.parametrize("letter", ["a", "("])
def test_an_endless_header_is_a_bad_row_and_no_long_wait(letter: str) -> None:
    [bad] = read("name," + letter * 500_000, "ann,No").bad_rows
    assert bad.cause.startswith("question: ")


def test_the_same_question_twice_is_refused() -> None:
    with pytest.raises(Invalid, match=r"duplicate column 'Agree\?'"):
        read("name,Agree?,Agree?", "ann,Yes,No")


def test_flags_settle_the_layout_and_the_person() -> None:
    lines = ("Badge,Vote", "b7,No")
    form = ReadOptions(layout="form", person_column="badge")
    assert answers(read(*lines, options=form)) == [("b7", "Vote", "No", "")]
    with pytest.raises(Invalid, match="--person-column 'seat' must name one column"):
        read(*lines, options=ReadOptions(layout="form", person_column="seat"))
    with pytest.raises(Invalid, match="missing column choice"):
        read("name,Ship now?", "ann,No", options=ReadOptions(layout="table"))
