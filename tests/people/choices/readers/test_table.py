"""The choice table's headers and rows, in any format. All data here is made up."""

from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import pytest

from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.core.errors import Invalid
from sync_hermes.people.choices.readers import ParsedFile, ReadOptions, read_bytes, read_records


def read(*lines: str, person_column: str | None = None) -> ParsedFile:
    options = ReadOptions(person_column=person_column)
    return read_bytes("\n".join(lines).encode(), "votes.csv", options)


@pytest.mark.parametrize(
    "header",
    [
        "person,scenario,choice,first_choice,rationale,moved_by,decided_at",
        " PERSON ,Scenario,Choice*,First Choice,Rationale:,Moved-By,Decided At",
        "userId,scenarioId,vote,firstChoice,Why?,movedBy,timestamp",
        "\ufeffVoter,Question ID,Answer,Initial vote,Reason,Persuaded by,Date",
    ],
)
def test_header_spellings(header: str) -> None:
    reading = read(header, "ann,s1,None,Yes,Too dear,bob | cy,2024-03-05")
    assert reading == ParsedFile(
        rows=[
            ChoiceRow(
                person="ann",
                scenario="s1",
                choice="None",
                first_choice="Yes",
                rationale="Too dear",
                moved_by=("bob", "cy"),
                decided_at=datetime(2024, 3, 5, tzinfo=UTC),
                line=2,
            )
        ]
    )


def test_a_columns_own_name_wins_and_the_rest_is_noted() -> None:
    reading = read(",name,person,scenario,choice,team", "0,Ann Lee,ann,s1,No,core")
    assert reading.rows[0].person == "ann"
    assert reading.notes == ["Ignored columns: 'name', 'team'."]


def test_the_person_column_can_be_named() -> None:
    reading = read("person,Wallet,scenario,choice", "ann,0xa1,s1,No", person_column="wallet")
    assert reading.rows[0].person == "0xa1"


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("person,scenario,choice,Choice", "duplicate column choice"),
        ("name,email,scenario,choice", "(?s)'name', 'email' could each be.*--person-column"),
        ("person,scenario,rationale", "missing column choice"),
        ("person,question,What did you pick?", "missing column choice"),
        ("who,scenario,choice", "missing column person. The header has 'who'"),
        ("person,choice,rationale", "missing column scenario or question"),
        ("person,topic,pick", "missing column choice"),
        ("name,topic,pick", "missing column choice"),
        ("bob,s1,Yes", "no header.*Line 1 has 'bob'"),
    ],
)
def test_a_header_that_will_not_do(header: str, message: str) -> None:
    with pytest.raises(Invalid, match=message):
        read(header, "ann,s1,No", "ann,s2,No")


def test_bad_rows_are_named_and_the_rest_kept_with_their_repeats() -> None:
    reading = read(
        "person,scenario,choice", "ann,s1,No", ",s1,No", "bob,s1, ", "cy,,No", "a|b,s1,No",
        "ann,s1,Yes",
    )  # fmt: skip
    assert [(row.line, row.choice) for row in reading.rows] == [(2, "No"), (7, "Yes")]
    assert [(bad.line, bad.cause) for bad in reading.bad_rows] == [
        (3, "person is empty"),
        (4, "choice is empty"),
        (5, "needs a scenario or a question"),
        (6, "person: a handle cannot hold '|', which separates people in moved_by"),
    ]


def test_options_may_be_a_json_list_in_a_cell() -> None:
    reading = read("person;scenario;choice;options;moved_by", 'ann;s1;2;["a|b", 2];[]')
    assert (reading.rows[0].options, reading.rows[0].moved_by) == (("a|b", "2"), ())


@pytest.mark.parametrize(
    ("bad_row", "expected"),
    [
        (",s1,Ship?,Release,Yes|No,No,", ("Ship?", "Release", ("Yes", "No"))),
        ("ann,s1,Ship?,Release,Yes|No,No,Late, dear", ("Ship?", "Release", ("Yes", "No"))),
        (f"ann,s1,Ship?,{'x' * 201},Yes|No,No,", ("Ship?", None, ("Yes", "No"))),
        ("ann,s1,Ship, or wait?,Release,Yes|No,No,Late", (None, None, ())),
    ],
    ids=["no person", "split after the choice", "one invalid column", "split in the question"],
)
def test_a_bad_row_hands_on_what_is_sound_of_its_scenario(bad_row: str, expected: object) -> None:
    header = "person,scenario,question,category,options,choice,rationale"
    other, heir = read(header, bad_row, "bob,s2,,,,No,", "bob,s1,,,,No,").rows
    assert (heir.question, heir.category, heir.options) == expected
    assert other.question is None


def test_a_bad_row_does_not_overrule_a_good_one() -> None:
    reading = read("person,scenario,question,choice", ",s1,Old?,No", "a,s1,,No", "b,s1,New?,No")
    assert [row.question for row in reading.rows] == [None, "New?"]


def test_a_querys_values_are_read_as_they_look() -> None:
    record = {
        "User": UUID(int=1),
        "scenario": 7,
        "options": [Decimal("1.50"), 2.0, None],
        "choice": Decimal("1.50"),
        "first_choice": False,
        "rationale": None,
        "decidedAt": date(2024, 3, 5),
    }
    reading = read_records([(1, record), (2, record | {"choice": b"\x00"})])
    [row] = reading.rows
    assert row.person == "00000000-0000-0000-0000-000000000001"
    assert (row.scenario, row.choice, row.first_choice) == ("7", "1.50", "false")
    assert (row.options, row.decided_at) == (("1.50", "2"), datetime(2024, 3, 5, tzinfo=UTC))
    assert [bad.line for bad in reading.bad_rows] == [2]


def test_a_query_may_return_nothing_but_not_lack_a_column() -> None:
    assert read_records([]) == ParsedFile()
    with pytest.raises(Invalid, match="missing column choice"):
        read_records([(1, {"person": "ann", "scenario": "s1"})])
