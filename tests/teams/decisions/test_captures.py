import pytest

from sync_hermes.api.captures import (
    CAPTURE_DECISION,
    GET_TRANSCRIPT,
    LIST_SPEAKERS,
    MATCH_SPEAKER,
    SET_RETENTION,
)
from sync_hermes.api.decisions import AMEND_DECISION
from sync_hermes.core.errors import Invalid, NotFound
from sync_hermes.core.named import Named
from sync_hermes.teams.decisions.speaker_matching import SpeakerMatcher
from tests.support.meetings import DESIGNER, HOSTING, MEETING, captured, logged
from tests.support.site import command, command_json

DAY = 86_400


def test_offline_findings_are_candidates_and_the_same_meeting_adds_nothing(crew, tmp_path):
    (tmp_path / "weekly.txt").write_text(MEETING)
    (tmp_path / "again.txt").write_bytes(MEETING.replace("\n", "\r\n").encode("utf-16"))

    first, second = (
        command_json("capture", tmp_path / name, "--team", "crew")
        for name in ("weekly.txt", "again.txt")
    )

    found = logged(crew)
    assert (first["state"], first["confirmed"], first["candidates"]) == ("completed", 0, len(found))
    assert any("annual hosting plan" in one.text for one in found)
    assert not any(word in one.text for one in found for word in ("marathon", "salary"))
    assert {(one.standing, one.source) for one in found} == {("candidate", "weekly")}
    assert (second["duplicate"], second["candidates"]) == (True, 0)
    assert crew.sql("SELECT state FROM tasks") == [("completed",)]


def test_a_key_captures_through_the_running_service(sqlite_crew):
    sqlite_crew.member("admin", "admin")
    env = {"SYNC_URL": sqlite_crew.url, "SYNC_API_KEY": sqlite_crew.key("admin", human=True)}

    told = command("capture", "-", "--team", "crew", input=MEETING, env=env).stdout

    assert "for an admin to confirm" in told
    assert "Not matched to a member: Theo Park, Ines Roy" in told


def test_extract_and_transcript_store_nothing(tmp_path):
    found = command_json("extract", "-", input=MEETING)["decisions"]
    turns = command_json("transcript", "-", input=MEETING)["turns"]

    assert any(4 in one["lines"] and 0 < one["confidence"] < 1 for one in found)
    assert (len(turns), turns[3]["speaker"], turns[3]["line"]) == (15, "Mara Lind", 4)
    assert not (tmp_path / "store").exists()


def test_looking_again_adds_what_is_new_and_not_what_was_rejected(crew):
    captured(crew, transcript=MEETING, decisions=[HOSTING])
    crew.operator.call(AMEND_DECISION, team="crew", id=logged(crew)[0].id, standing="rejected")

    reworded = {**HOSTING, "text": "The team chose the annual plan for hosting."}

    capture = captured(
        crew, transcript=f"\n\n{MEETING}", decisions=[reworded, DESIGNER], again=True
    )

    assert [one.standing for one in logged(crew)] == ["rejected", "confirmed"]
    assert (capture.confirmed, capture.dropped) == (1, {"repeated": 1})


def test_the_same_meeting_with_a_line_more_doubles_nothing(sqlite_crew):
    for transcript in (MEETING, MEETING + "Mara Lind: Bye.\n"):
        captured(sqlite_crew, transcript=transcript, decisions=[HOSTING])

    assert len(logged(sqlite_crew)) == 1


def test_asking_again_before_it_has_ended_corrects_its_title(sqlite_crew):
    sqlite_crew.operator.call(CAPTURE_DECISION, team="crew", transcript=MEETING, title="Wrong")

    captured(sqlite_crew, transcript=MEETING, title="Right")

    assert {one.source for one in logged(sqlite_crew)} == {"Right"}
    assert sqlite_crew.sql("SELECT count(*) FROM tasks") == [(1,)]


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({}, "give one of"),
        ({"file": "not base64!"}, "not Base64"),
        ({"transcript": "%PDF-1.7"}, "PDF"),
        ({"url": "https://example.com/calls/1"}, "Fathom"),
        ({"transcript": MEETING, "route": "llm"}, "No LLM is configured"),
        ({"transcript": MEETING, "held_on": "March"}, "ISO 8601"),
    ],
)
def test_bad_input_is_refused_at_once(sqlite_crew, asked, cause):
    with pytest.raises(Invalid, match=cause):
        sqlite_crew.operator.call(CAPTURE_DECISION, team="crew", **asked)

    assert sqlite_crew.sql("SELECT * FROM captures") == []


def test_a_transcript_is_kept_as_long_as_the_team_says(crew):
    meeting = captured(crew, transcript=MEETING, decisions=[HOSTING]).meeting
    crew.operator.call(SET_RETENTION, team="crew", days=2)
    crew.clock.advance(DAY)
    crew.service.jobs.run_due()
    assert len(crew.operator.call(GET_TRANSCRIPT, team="crew", id=meeting).turns) == 15
    assert "Zanzibar" not in crew.dump()

    crew.clock.advance(DAY + 1)
    crew.service.jobs.run_due()

    assert crew.sql("SELECT encrypted_transcript FROM meetings") == [(None,)]
    assert crew.sql("SELECT * FROM schedules") == []
    with pytest.raises(NotFound):
        crew.operator.call(GET_TRANSCRIPT, team="crew", id=meeting)
    captured(crew, transcript=MEETING)
    assert len(logged(crew)) == 1


def test_with_no_days_none_is_kept(sqlite_crew):
    sqlite_crew.operator.call(SET_RETENTION, team="crew", days=0)

    captured(sqlite_crew, transcript=MEETING)

    assert sqlite_crew.sql(
        "SELECT encrypted_transcript, encrypted_work FROM meetings, captures"
    ) == [(None, None)]


def test_a_doubtful_speaker_stays_unmatched_until_set_once_for_all(crew):
    captured(crew, transcript=MEETING, decisions=[HOSTING])
    listed = crew.operator.call(LIST_SPEAKERS, team="crew").speakers
    assert [(one.name, one.person, one.suggestions) for one in listed] == [
        ("Ines Roy", None, ["ines@example.com"]),
        ("Theo Park", None, ["theo"]),
        ("Mara Lind", "mara.lind", []),
    ]

    crew.operator.call(MATCH_SPEAKER, team="crew", name="theo park", person="Theo")
    later = MEETING.replace("Theo Park", "Theo Park (Sales)") + "Ines Roy: Bye for now.\n"
    captured(crew, transcript=later, decisions=[HOSTING], held_on="2030-01-01")

    assert [one.owner for one in logged(crew)] == ["theo", "theo"]


@pytest.mark.parametrize(
    ("name", "address", "handle"),
    [
        ("Lind, Mara", None, "mara.lind"),
        ("Mára Lind | Acme", None, "mara.lind"),
        ("THEO", None, "theo"),
        ("I. R.", "Ines@example.com", "ines@example.com"),
        ("Mara", None, None),
        ("Theo (Acme)", None, None),
        ("Sam Lee", None, None),
        ("Me", None, None),
    ],
)
def test_a_speaker_is_matched_only_beyond_doubt(name, address, handle):
    handles = ["mara.lind", "theo", "ines@example.com", "sam.lee", "sam_lee", "me"]

    found = SpeakerMatcher([Named(*one) for one in enumerate(handles)], []).match(name, address)

    assert (found and found.handle) == handle
