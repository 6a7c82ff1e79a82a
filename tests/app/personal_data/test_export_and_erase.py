import json
import re

import pytest

from sync_hermes.api.access import ADD_MEMBER, LIST_TEAMS, REMOVE_MEMBER
from sync_hermes.api.audit import VERIFY_AUDIT
from sync_hermes.api.captures import CAPTURE_DECISION, GET_CAPTURE, MATCH_SPEAKER
from sync_hermes.api.choices import RECORD_CHOICES
from sync_hermes.api.decisions import AMEND_DECISION, ENTER_DECISION, GET_DECISION
from sync_hermes.api.ledger.tasks import LIST_TASKS
from sync_hermes.api.personal_data import ERASE_PERSON, EXPORT_PERSON
from sync_hermes.api.team_views import GET_VOICE_EQUITY
from sync_hermes.app.personal_data.inventory import EXPORTED_SEPARATELY, INVENTORY, REFERENCES_ONLY
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Invalid
from sync_hermes.core.schema import encrypted_columns, metadata
from tests.app.merging.test_policies import names_a_person
from tests.support.console import Visitor
from tests.support.lived_in import MARK, OTHERS_WORDS, live_in, rows
from tests.support.samples import row
from tests.support.site import command, command_json


def everything_in(site):
    cipher = Cipher(site.settings)
    tokens = (site.sql(f"SELECT {one.name} FROM {one.table.name}") for one in encrypted_columns())
    clear = [cipher.decrypt(token) for column in tokens for (token,) in column if token]
    return "\n".join([site.dump(), *clear]).lower()


def test_every_column_that_names_a_person_is_exported_or_said_not_to_be_theirs():
    known = {*(one.person_column for one in INVENTORY), *EXPORTED_SEPARATELY, *REFERENCES_ONLY}
    columns = (column for table in metadata.tables.values() for column in table.c)

    assert [str(one) for one in columns if names_a_person(one) and one not in known] == []


def test_an_export_has_all_her_words_and_nothing_of_anothers_and_is_imported_again(site, tmp_path):
    key = live_in(site)
    hers = {"SYNC_URL": site.url, "SYNC_API_KEY": key}

    command("export", "--output", tmp_path / "mine.json", env=hers)

    text = (tmp_path / "mine.json").read_text()
    data = json.loads(text)["data"]
    assert {kind for kind, records in data.items() if MARK in json.dumps(records)} >= {
        *("choices", "feedback", "disputes", "contexts", "drafts", "sealed_answers"),
        *("skill_files", "hermes_instances", "messages_sent", "secret_grants", "tasks_asked_for"),
        *("principles", "principle_records", "signal_labels"),
    }
    assert data["profile"][0]["body"]["choices_count"] == len(data["choices"]) == 5
    assert all(data[kind] for kind in ("aliases", "interview", "audit", "skill_versions", "keys"))
    digests = [digest for (digest,) in site.sql("SELECT digest FROM api_keys")]
    assert not any(one in text for one in (OTHERS_WORDS, "made-up-value", *digests))

    (tmp_path / "choices.json").write_text(json.dumps(data["choices"]))
    again = command_json(
        "import", tmp_path / "choices.json", "--team", "again", env={"SYNC_TENANT": "b"}
    )
    assert again["choices"] == 5


def test_erasing_leaves_no_word_or_name_of_hers_and_the_rest_as_if_she_had_never_been(site):
    http = site.http(live_in(site))
    before = everything_in(site)
    assert http.post("/erase", json={"confirm": "ada"}).status_code == 422
    foreseen = http.post("/erase", json={"dry_run": True}).json()
    assert everything_in(site).count(MARK.lower()) == before.count(MARK.lower()) > 12

    erased = http.post("/erase", json={"confirm": "Zelda"}).json()

    assert erased == foreseen | {"dry_run": False}
    assert (erased["deleted"]["choices"], erased["deleted"]["transcripts"]) == (5, 1)
    assert ("hers" in erased["teams_deleted"], "no owner: crew" in erased["notes"][0]) == (
        True,
        True,
    )
    after = everything_in(site)
    assert [
        line[:200] for line in after.splitlines() if "zelda" in line or MARK.lower() in line
    ] == []
    assert http.get("/profile").status_code == 401
    assert [team.team for team in site.operator.call(LIST_TEAMS).teams] == ["crew"]
    assert [task.requester for task in site.operator.call(LIST_TASKS, team="crew").tasks] == [None]
    assert site.operator.call(VERIFY_AUDIT).ok

    never = site.beside(tenant="never")
    never.record([{**one, "moved_by": ["cy"]} for one in rows() if one["person"] in ("ada", "bo")])
    assert site.profile("ada").signals == never.profile("ada").signals
    voices = (one.operator.call(GET_VOICE_EQUITY, team="crew").voices for one in (site, never))
    assert next(voices) == next(voices)


def test_no_import_brings_her_back_until_she_asks(sqlite_site):
    site = sqlite_site
    live_in(site)
    command("erase", "zelda", "--yes")
    described = row("ZELDA", scenario="new", question="Only she gives the question?")

    recorded = site.record([*rows(), described, row("ada", scenario="new", question=None)])

    assert (recorded.added, "Left out 5 rows" in recorded.notes[0]) == (1, True)
    assert "zelda" not in everything_in(site)
    assert "only she gives" in everything_in(site)
    with pytest.raises(Invalid, match="person readmit"):
        site.record([row("zelda")])

    site.operator.call(ADD_MEMBER, team="crew", person="zelda")
    assert (site.record(rows()).added, site.audit(person="zelda", operation="put_skill")) == (0, [])
    herself = site.as_holder_of(site.key("zelda", human=True))
    assert (
        herself.call(RECORD_CHOICES, team="crew", choices=[row("zelda", scenario="x")]).added == 1
    )
    command("person", "readmit", "zelda")
    assert site.record(rows()).added == 3


def test_a_command_erases_only_when_told_to(sqlite_site):
    sqlite_site.record([row("ada")])

    assert command("erase", "ada", check=False).returncode == 2
    assert "Nothing was changed" in command("erase", "ada", "--dry-run", "--yes").stdout
    assert len(sqlite_site.operator.call(EXPORT_PERSON, person="ada").data["choices"]) == 1


def test_in_the_console_a_person_downloads_their_data_and_erases_themselves(sqlite_site):
    sqlite_site.record([row("ada"), row("bo")])
    ada = Visitor.signed_in(sqlite_site, "ada")

    assert ada.http.get("/profile/export.json").json()["person"] == "ada"
    ada.send("/profile/settings", "erase", confirm="ada")

    assert sqlite_site.sql("SELECT handle FROM people") == [("bo",)]


def meeting_of(speaker, words=MARK, other="Ada"):
    return f"{speaker}: We sail to {words}.\n{other}: Hello.\n{speaker}: Good.\n{other}: Bye."


def erase(site, person):
    return site.operator.call(ERASE_PERSON, person=person, confirm=person)


@pytest.mark.parametrize("has_left", [False, True])
def test_a_speaker_who_was_matched_by_their_whole_name_is_erased_from_meetings(site, has_left):
    call = site.operator.call
    for person in ("ada", "mara.lind"):
        call(ADD_MEMBER, team="crew", person=person)
    call(CAPTURE_DECISION, team="crew", transcript=meeting_of("Mara Lind"), decisions=[])
    decided = call(ENTER_DECISION, team="crew", text="Go.", owner="Lind, Mara (Sales)")
    call(AMEND_DECISION, team="crew", id=decided.id, owner="ada")
    if has_left:
        call(REMOVE_MEMBER, team="crew", person="mara.lind")

    assert erase(site, "mara.lind").deleted["transcripts"] == 1

    assert not re.findall(rf"\bmara\b|\blind\b|{MARK.lower()}", everything_in(site))


def test_a_speaker_who_was_matched_by_their_address_is_erased_from_meetings(site):
    for person in ("ada", "mara@example.org"):
        site.operator.call(ADD_MEMBER, team="crew", person=person)
    speaker = {"display_name": "Mimi", "matched_calendar_invitee_email": "mara@example.org"}
    said = json.dumps({"transcript": [{"speaker": speaker, "text": MARK, "timestamp": "00:00:01"}]})
    site.operator.call(CAPTURE_DECISION, team="crew", transcript=said, decisions=[])

    erase(site, "mara@example.org")

    assert not re.findall(rf"mara@|\bmimi\b|{MARK.lower()}", everything_in(site))


def test_a_capture_under_way_does_not_bring_her_back(site):
    call = site.operator.call
    for person in ("ada", "zelda"):
        call(ADD_MEMBER, team="crew", person=person)
    hers, others = (
        call(CAPTURE_DECISION, team="crew", transcript=said)
        for said in (meeting_of("Zelda"), meeting_of("Bo", OTHERS_WORDS))
    )

    erase(site, "zelda")
    site.service.jobs.run_due()

    assert not re.findall(f"zelda|{MARK.lower()}", everything_in(site))
    assert "erased" in call(GET_CAPTURE, team="crew", id=hers.id).error
    assert call(GET_CAPTURE, team="crew", id=others.id).state == "completed"


def test_a_meeting_that_is_captured_later_does_not_bring_her_back(site):
    call = site.operator.call
    for person in ("ada", "mara.lind"):
        call(ADD_MEMBER, team="crew", person=person)
    erase(site, "mara.lind")
    words = "We decided to paint the boat blue."
    said = f"{meeting_of('Lind, Mara')}\nAda: {words}\nLind, Mara: Agreed, I will paint it."
    decided = {"text": words, "quote": words, "owner": "Lind, Mara", "proposed_by": ["Ada"]}

    call(CAPTURE_DECISION, team="crew", transcript=said, decisions=[decided])
    call(CAPTURE_DECISION, team="crew", transcript=meeting_of("Mara", OTHERS_WORDS), decisions=[])

    assert site.sql("SELECT name FROM decision_participants") == [("Ada",)]
    assert not re.findall(rf"\blind\b|{MARK.lower()}", everything_in(site))
    assert OTHERS_WORDS.lower() in everything_in(site)


def test_what_only_looks_like_their_name_stays(site):
    call = site.operator.call
    for person in ("ada", "sam", "sam.park", "agent"):
        call(ADD_MEMBER, team="crew", person=person)
    capture = call(CAPTURE_DECISION, team="crew", transcript=meeting_of("Sam"), decisions=[])
    call(MATCH_SPEAKER, team="crew", name="Sam", person="sam.park")
    decided = call(ENTER_DECISION, team="crew", text="Go.", owner="Sam")

    assert "transcripts" not in erase(site, "sam").deleted | erase(site, "agent").deleted

    [owner] = call(GET_DECISION, team="crew", id=decided.id).participants
    assert owner.person == "sam.park"
    assert call(GET_CAPTURE, team="crew", id=capture.id).route == "agent"


def test_a_team_that_goes_with_her_leaves_no_job_behind(site):
    site.operator.call(ADD_MEMBER, team="hers", person="zelda")
    site.operator.call(CAPTURE_DECISION, team="hers", transcript=meeting_of("Bo"), decisions=[])

    assert erase(site, "zelda").teams_deleted == ["hers"]

    assert site.sql("SELECT job FROM schedules") == []
