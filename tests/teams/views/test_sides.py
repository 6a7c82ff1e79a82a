"""Which options count as sides, which are merged into one side, and which are passes."""

import pytest

from sync_hermes.people.choices.readers import ReadOptions, read_bytes
from tests.support.samples import row

SCALE = "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree"
CLAIM = "We should go fully remote."


def cast(question, options, counts):
    chosen = [choice for choice, count in counts.items() for _ in range(count)]
    said = {"scenario": "s", "question": question, "options": options, "rationale": ""}
    return [row(f"p{n}", **said, choice=choice) for n, choice in enumerate(chosen)]


@pytest.mark.parametrize(
    ("question", "options", "counts", "sides"),
    [
        ("Buy the plan?", "Buy|Skip", {"Buy": 3, "Skip": 5}, None),
        ("Buy the plan?", None, {"Buy": 3, "Skip": 5}, None),
        (
            "Invest?",
            "Invest|Pass|Abstain",
            {"Invest": 3, "Pass": 5, "Abstain": 1},
            ["Pass", "Invest"],
        ),
        ("The audit?", "Pass|Fail|Repeat", {"Fail": 3, "Pass": 5}, None),
        ("Which tone?", "Bold|Neutral", {"Bold": 3, "Neutral": 5}, None),
        ("Go?", "Yes|No|Skip", {"Yes": 4, "No": 3, "Skip": 2}, ["Yes", "No"]),
        (CLAIM, SCALE, {"Agree": 2, "Strongly agree": 3, "Disagree": 3}, ["Agree", "Disagree"]),
        (CLAIM, "1|2|3|4|5", {"1": 2, "2": 1, "3": 2, "4": 2, "5": 2}, ["4 or 5", "1 or 2"]),
        ("Rate it from 1 to 10", None, {"4": 3, "5": 2, "9": 3}, ["4 or 5", "9"]),
        ("How many should we hire?", "1|2|3|4|5", {"4": 3, "5": 5}, None),
        ("Plan 1 or plan 2?", None, {"1": 3, "2": 5}, None),
        ("Story points for the login page?", None, {"3": 3, "5": 5}, None),
        ("What size?", "Large|Very large", {"Large": 3, "Very large": 5}, None),
    ],
)
def test_a_split(sqlite_site, view, question, options, counts, sides):
    sqlite_site.record(cast(question, options, counts))

    found = view(sqlite_site, "fault-lines")

    [line] = found.fault_lines
    assert (line.counts, found.common_ground) == (counts, [])
    assert list(line.sides) == (sides or list(reversed(counts)))


@pytest.mark.parametrize(
    ("options", "counts", "side"),
    [
        (SCALE, {"Agree": 4, "Strongly agree": 4, "Neither agree nor disagree": 3}, "Agree"),
        (None, {"4 - Agree": 4, "5 - Strongly agree": 4}, "4 - Agree or 5 - Strongly agree"),
        (None, {"De acuerdo": 4, "Totalmente de acuerdo": 4}, "De acuerdo"),
        (None, {"Dissatisfied": 4, "Very dissatisfied": 4}, "Dissatisfied"),
        (None, {"4": 4, "5": 4}, "4 or 5"),
        (None, {"4 of 5": 4, "5 of 5": 4}, "4 of 5 or 5 of 5"),
        (None, {"Agree": 5, "Pass": 3}, "Agree"),
        ("Yes|Abstain", {"Yes": 5, "Abstain": 3}, "Yes"),
        ("Buy|Rent|Skip", {"Buy": 3, "Skip": 5}, None),
    ],
)
def test_no_split(sqlite_site, view, options, counts, side):
    sqlite_site.record(cast(CLAIM, options, counts))

    found = view(sqlite_site, "fault-lines")

    assert found.fault_lines == []
    common = [(one.option, one.support, one.counts) for one in found.common_ground]
    assert common == [(side, 1, counts)] * bool(side)


def test_in_a_survey_those_who_differ_only_in_degree_agree(site, view):
    claims = [f"We should pay supplier {n} on time." for n in range(5)]
    lines = [",".join(["Timestamp", "Name", *claims, CLAIM])]
    for n in range(8):
        answers = ["Strongly agree" if n % 2 else "Agree"] * 5 + ["Agree" if n < 6 else "Disagree"]
        lines.append(",".join([f"3/16/2026 9:0{n}:00", f"P{n}", *answers]))
    site.record(read_bytes("\n".join(lines).encode(), "survey.csv", ReadOptions()).rows)

    for _ in ("computed", "stored"):
        found = view(site, "fault-lines")
        assert [one.question for one in found.fault_lines] == [CLAIM]
        assert sorted(one.question for one in found.common_ground) == claims
    assert found.camps == []
    assert {pair.agreed for pair in view(site, "alignment-map").pairs} == {5, 6}
