"""JSON and JSON Lines. All data here is made up."""

import json

import pytest

from sync_hermes.core.errors import Invalid
from sync_hermes.people.choices.readers import ParsedFile, read_bytes

ROWS = [
    {"person": "ann", "scenario": 1, "options": [7.0, True], "choice": 7},
    {"Person": "bob", "Scenario": "1", "Choice": True, "Rationale": None},
]
ANN, BOB = (json.dumps(row) for row in ROWS)


def read(text: str, name: str = "-") -> ParsedFile:
    return read_bytes(text.encode(), name)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(json.dumps(ROWS), id="array"),
        pytest.param(f"[\n{ANN},\n{BOB}\n]", id="array, a row a line"),
        pytest.param(f'{{"choices": [{ANN},\n{BOB}]}}', id="holder, wrapped"),
        pytest.param(json.dumps({"teams": [{}], "choices": ROWS}, indent=2), id="choices"),
        pytest.param(json.dumps({"tags": ["a"], "data": {"rows": ROWS}}), id="the only array"),
        pytest.param(f"{ANN}\r\n{BOB}\r\n", id="lines"),
        pytest.param("\n".join(json.dumps(row, indent=2) for row in ROWS), id="as jq prints"),
    ],
)
def test_shapes(text: str) -> None:
    reading = read(text)
    assert [(row.line, row.person, row.scenario, row.choice) for row in reading.rows] == [
        (1, "ann", "1", "7"),
        (2, "bob", "1", "true"),
    ]
    assert reading.rows[0].options == ("7", "true")


def test_one_line_is_one_row() -> None:
    assert [row.person for row in read(ANN).rows] == ["ann"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"person": "cy", "choi', "is not valid JSON: it is cut off"),
        ("[1, 2]", "is not an object"),
        ('{"person": "cy", "scenario": 1}', "choice is empty"),
        ('{"person": {"id": 3}, "scenario": 1, "choice": 7}', "person: is an object"),
        ('{"person": "cy", "scenario": 1, "choice": [7]}', "choice: is a list"),
        ('{"person": "cy", "scenario": 1, "choice": 7, "choice": 8}', "choice: is given twice"),
        ('{"person": "cy", "scenario": 1, "choice": 7, "Choice": 8}', "choice: is given twice"),
        ('{"person": "\\ud83d", "scenario": 1, "choice": 7}', "person: "),
    ],
)
def test_a_bad_line_leaves_the_others(line: str, cause: str) -> None:
    reading = read(f"{ANN}\n{BOB}\n\n{line}\n{BOB}\n")
    assert [row.line for row in reading.rows] == [1, 2, 5]
    [bad] = reading.bad_rows
    assert bad.line == 4
    assert bad.cause.startswith(cause)


def test_the_extension_tells_when_the_first_line_is_broken() -> None:
    reading = read(f"oops\n{ANN}\n", "votes.jsonl")
    assert ([bad.line for bad in reading.bad_rows], len(reading.rows)) == ([1], 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"[\n{ANN},\n{BOB[:15]}", "not valid JSON: at line 3, it is cut off"),
        (f"[\n{ANN}\n{BOB}]", "at line 3, column 1, expecting ',' delimiter"),
        (f'[{{"choice": {"9" * 5000}}}]', "too many digits"),
        (json.dumps({"old": ROWS, "new": ROWS}), "several arrays: 'old', 'new'"),
        ('[{"person": "ann", "Ship it?": "No"}]', "missing column choice"),
        ("[[1], [2]]", "Row 1 is not an object"),
        ('{"choices": []}', "holds no choices"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(text: str, message: str) -> None:
    with pytest.raises(Invalid, match=message):
        read(text)
