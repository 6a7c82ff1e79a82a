"""Polis exports: a made-up one, and public ones."""

import csv
from collections import Counter
from pathlib import Path

import pytest

from sync_hermes.core.errors import Invalid
from sync_hermes.people.choices.readers import read_bytes, read_path
from tests.needs import shared_data

VOTES = """timestamp,datetime,comment-id,voter-id,vote
1710511391000,,0,0,1
1710511392000,,0,1,1
1710511393000,,1,1,-1
1710511394000,,1,1,0
"""
COMMENTS = """timestamp,comment-id,agrees,disagrees,moderated,comment-body
1710511390000,1,0,1,-1,"Ban cars, now"
1710511380000,0,2,0,1,Plant more trees
"""


@pytest.fixture
def export(tmp_path: Path) -> Path:
    (tmp_path / "votes.csv").write_text(VOTES)
    (tmp_path / "comments.csv").write_text(COMMENTS)
    (tmp_path / "participants-votes.csv").write_text("participant,group-id,n-votes\n")
    (tmp_path / "summary.csv").write_text("topic,Streets\nurl,https://pol.is/3madeup\n")
    return tmp_path


@pytest.mark.parametrize("part", ["", "votes.csv", "comments.csv", "participants-votes.csv"])
def test_every_vote_is_a_choice(export: Path, part: str) -> None:
    rows = read_path(export / part).rows
    assert [(row.line, row.person, row.scenario, row.question, row.choice) for row in rows] == [
        (2, "3madeup-0", "3madeup-s0", "Plant more trees", "Agree"),
        (3, "3madeup-1", "3madeup-s0", "Plant more trees", "Agree"),
        (4, "3madeup-1", "3madeup-s1", "Ban cars, now", "Disagree"),
        (5, "3madeup-1", "3madeup-s1", "Ban cars, now", "Pass"),
    ]
    assert rows[0].options == ("Agree", "Disagree", "Pass")
    assert str(rows[0].decided_at) == "2024-03-15 14:03:11+00:00"


def test_downloaded_files_keep_their_prefix(export: Path) -> None:
    expected = read_path(export)
    for path in list(export.iterdir()):
        path.rename(export / f"2024-03-16-0900-3madeup-{path.name}")
    assert read_path(export) == expected


def test_without_a_summary_the_id_outlasts_new_statements(export: Path) -> None:
    (export / "summary.csv").unlink()
    person = read_path(export).rows[0].person
    (export / "comments.csv").write_text(COMMENTS + "1710511399000,10,0,0,0,More benches\n")
    assert read_path(export).rows[0].person == person
    (export / "comments.csv").write_text(COMMENTS.replace("trees", "roses"))
    assert read_path(export).rows[0].person != person


def test_the_totals_tell_which_sign_is_agree(export: Path) -> None:
    reversed_totals = COMMENTS.replace(",0,2,0,", ",0,0,2,").replace(",1,0,1,", ",1,1,0,")
    (export / "comments.csv").write_text(reversed_totals)
    reading = read_path(export)
    assert [row.choice for row in reading.rows] == ["Disagree", "Disagree", "Agree", "Pass"]
    assert "Read -1 as Agree" in reading.notes[-1]


def test_bad_votes_are_named(export: Path) -> None:
    (export / "votes.csv").write_text(VOTES + ",,0,2,5\n,,9,2,1\n,,0,,1\n")
    assert [(bad.line, bad.cause) for bad in read_path(export).bad_rows] == [
        (6, "vote: '5' is not 1, -1 or 0"),
        (7, "comments.csv has no readable statement '9'"),
        (8, "voter-id is empty"),
    ]


def test_an_incomplete_export_is_a_message(export: Path) -> None:
    with pytest.raises(Invalid, match="Give the export's folder"):
        read_bytes(VOTES.encode(), "-")
    (export / "comments.csv").write_text("comment-id,text\n0,Plant more trees\n")
    with pytest.raises(Invalid, match=r"comments\.csv: missing column.*'comment-body'"):
        read_path(export)
    (export / "comments.csv").unlink()
    with pytest.raises(Invalid, match=r"the folder has no comments\.csv"):
        read_path(export / "votes.csv")


@pytest.mark.parametrize(
    ("name", "conversation", "votes"),
    [
        ("brexit-consensus", "7wmvbjcjhp", 5_312),
        ("15-per-hour-seattle", "2demo", 2_995),
        ("london.youth.policing", "9xxwa9jpkm", 640),
    ],
)
def test_public_exports_match_their_own_totals(name: str, conversation: str, votes: int) -> None:
    folder = shared_data(f"polis/{name}")
    reading = read_path(folder)
    assert (len(reading.rows), reading.bad_rows) == (votes, [])

    with (folder / "comments.csv").open(encoding="utf-8") as file:
        liked = max(csv.DictReader(file), key=lambda row: int(row["agrees"]))
    scenario = f"{conversation}-s{liked['comment-id']}"
    counts = Counter(row.choice for row in reading.rows if row.scenario == scenario)
    # The totals leave out some repeated votes.
    assert counts["Agree"] == pytest.approx(int(liked["agrees"]), rel=0.1)
