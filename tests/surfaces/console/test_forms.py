"""Each form does what it says, and a refused one keeps what was typed."""

import csv
import io

import pytest

from sync_hermes.api import decisions, skills
from sync_hermes.api.access import LIST_KEYS, LIST_MEMBERS, LIST_TEAMS
from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.evaluation import GET_CONTEXT
from sync_hermes.api.ledger import tasks, work
from sync_hermes.api.principles import ADD_PRINCIPLE, JUDGE_CHOICE, LIST_PRINCIPLES
from sync_hermes.api.profiles import LIST_CORRECTIONS
from sync_hermes.api.trust import LIST_PREFERENCES
from sync_hermes.api.visibility import GET_NAMING, LIST_GRANTS
from sync_hermes.app.demo import MEETING, SAMPLE
from sync_hermes.people.choices.readers import read_path
from tests.support.console import Visitor, wait_for_capture
from tests.support.samples import THRIFTY, rows_of

pytestmark = pytest.mark.slow

SETTINGS, MEMBERS, UPLOAD = "/profile/settings", "/teams/crew/members", "/teams/crew/upload"
PRINCIPLES = "/profile/principles"


@pytest.fixture
def call(sqlite_site):
    return sqlite_site.operator.call


@pytest.fixture
def mara(sqlite_site):
    return Visitor.signed_in(sqlite_site, "mara", "owner", "crew")


def test_a_profile_is_read_and_corrected(sqlite_site, call, mara):
    sqlite_site.record(read_path(SAMPLE).rows)
    block = sqlite_site.http(sqlite_site.key("mara")).get("/profile").json()["context_block"]
    page = mara.open("/profile")
    assert " ".join(block.split()) in page.text
    assert "Your agent key" in page.text

    mara.send("/profile", "withdraw", quote=page.values("quote")[0])
    assert "You dispute caution" in mara.send("/profile", "dispute", signal="caution", note="").text
    assert not any(signal.established for signal in sqlite_site.profile("mara").signals)
    for correction in call(LIST_CORRECTIONS, person="mara").corrections:
        mara.send("/profile", "undo", id=correction.id)
    assert sqlite_site.profile("mara").context_block == block

    [own], [anothers] = (
        call(LIST_CHOICES, person=one, limit=1).choices for one in ("mara", "theo")
    )
    mara.send("/profile", "delete", 409, id=anothers.id)
    assert own.rationale in page.text
    assert own.rationale not in mara.send("/profile", "delete", id=own.id).text
    assert "deleted" not in mara.open("/profile?offset=10").text


def test_a_principle_is_stated_judged_stood_by_reworded_and_dropped(sqlite_site, call, mara):
    def held():
        return call(LIST_PRINCIPLES, person="mara").principles

    sqlite_site.record(rows_of("mara", THRIFTY[:2]))
    assert "Never haggles." in mara.send(PRINCIPLES, "add", text="Never haggles.").text
    [rule] = held()
    sqlite_site.clock.advance(1)
    for choice in call(LIST_CHOICES, person="mara").choices:
        call(JUDGE_CHOICE, id=rule.id, choice_id=choice.id, verdict="kept")
        mara.send(PRINCIPLES, "judge", id=rule.id, choice_id=choice.id, verdict="broken")
    assert "Does it still hold?" in mara.open("/").text

    sqlite_site.clock.advance(1)
    assert "Does it still hold?" not in mara.send(PRINCIPLES, "confirm", id=rule.id).text
    too_long = "Haggles. " * 40
    assert too_long in mara.send(PRINCIPLES, "confirm", 422, id=rule.id, text=too_long).html
    mara.send(PRINCIPLES, "confirm", id=rule.id, text="Haggles\r\nonce.")
    assert [(one.text, one.broken) for one in held()] == [("Haggles once.", 2)]
    assert "Haggles once." in mara.open("/profile").text

    mara.send(PRINCIPLES, "drop", id=rule.id)
    assert held() == []


def test_a_refused_review_changes_nothing_and_keeps_what_was_typed(sqlite_site, call, mara):
    rows, agent = rows_of("mara", THRIFTY[:6]), sqlite_site.agent("mara")
    sqlite_site.record(rows)
    quotes = [{"scenario": one["scenario"], "quote": one["rationale"]} for one in rows]
    first = agent.call(ADD_PRINCIPLE, text="Never haggles.", evidence=quotes[:3]).id
    second = agent.call(ADD_PRINCIPLE, text="Hires only in spring.", evidence=quotes[3:]).id
    too_long = "Haggles. " * 40
    typed = {f"text_{first}": too_long, f"answer_{first}": "confirm", f"answer_{second}": "drop"}

    page = mara.send(PRINCIPLES, "review", 422, **typed)

    assert too_long in page.html
    chosen = [it["value"] for tag, it in page.elements if tag == "option" and "selected" in it]
    assert sorted(chosen) == ["confirm", "drop"]
    listed = call(LIST_PRINCIPLES, person="mara").principles
    assert [one.status for one in listed] == ["proposed", "proposed"]


def test_settings_are_saved(sqlite_site, call, mara):
    mara.send(MEMBERS, "add", person="theo", role="member")
    mara.send(SETTINGS, "context", text="Likes tea.\r\nDislikes risk.", past="true")
    mara.send(SETTINGS, "prefer", team="crew", category="", delegates="theo\r\n\r\nmara\r\n")
    mara.send(SETTINGS, "naming", named="False")
    shown = mara.send(SETTINGS, "key", label="laptop", kind="ledger").text

    [context] = call(GET_CONTEXT, person="mara").contexts
    assert (context.text, context.past) == ("Likes tea.\nDislikes risk.", True)
    [preference] = call(LIST_PREFERENCES, team="crew", person="mara").preferences
    assert preference.delegates == ["theo", "mara"]
    assert not call(GET_NAMING, person="mara").named
    agent = sqlite_site.http(shown[shown.index("sync_agent_") :][:59])
    assert agent.get("/me").json()["scopes"] == ["ledger"]
    assert "sync_agent_" not in mara.open(SETTINGS).text

    mara.send(SETTINGS, "revoke", id=call(LIST_KEYS).keys[0].id)
    mara.send(SETTINGS, "forget")
    mara.send(SETTINGS, "take_back")
    assert agent.get("/me").status_code == 401
    assert call(GET_CONTEXT, person="mara").contexts == []
    assert call(LIST_PREFERENCES, team="crew", person="mara").total == 0


def test_a_team_is_run(call, mara):
    mara.send(MEMBERS, "add", person="theo", role="member")
    mara.send(MEMBERS, "add", person="ines", role="member")
    assert "spelling" in mara.send(MEMBERS, "grant", person="guest", expires_at="2100-01-01").text
    assert "taken" in mara.send("/teams", "found", 409, team="Crew", person="mara").text
    mara.send(MEMBERS, "access", closed="True")
    assert "last owner" in mara.send(MEMBERS, "leave", 409, person="mara").text
    assert [grant.person for grant in call(LIST_GRANTS, team="crew").grants] == ["guest"]

    mara.send(MEMBERS, "revoke", person="guest")
    mara.send(MEMBERS, "remove", person="ines")
    mara.send(MEMBERS, "role", person="theo", role="owner")
    mara.send(MEMBERS, "add", person="theo", role="")
    assert "You have left" in mara.send(MEMBERS, "leave", person="mara").text
    assert "Make admin" in mara.send("/teams", "found", team="Ça va? #1", person="mara").text

    assert [one.person for one in call(LIST_MEMBERS, team="crew").members] == ["theo"]
    assert call(LIST_GRANTS, team="crew").total == 0
    assert {one.team: one.closed for one in call(LIST_TEAMS).teams} == {
        "crew": True,
        "Ça va? #1": False,
    }


def test_an_upload_is_previewed_and_then_recorded(call, mara):
    table = "person;question;choice;decided_at\r\nmara;Café?;Oui;03/04/2026\r\ntheo;Café?;;\r\n"
    file = {"file": ("votes.csv", table.encode("utf-16"))}

    preview = mara.send(UPLOAD, "preview", files=file, date_order="dmy")
    assert all(part in preview.text for part in ("1 new", "Line 3", "Café?", "3 Apr 2026"))
    assert call(LIST_CHOICES, person="mara").total == 0

    mara.send_from(preview, "record")
    [choice] = call(LIST_CHOICES, person="mara").choices
    assert (choice.question, choice.decided_at.month) == ("Café?", 4)


def test_a_preview_shows_a_question_that_the_file_gives_once(mara):
    table = b"person,scenario,question,choice\nmara,s-17,Paint it?,Yes\nnew,s-17,,No\n"

    preview = mara.send(UPLOAD, "preview", files={"file": ("votes.csv", table)})

    assert (preview.text.count("Paint it?"), "s-17" in preview.text) == (2, False)


def test_a_bad_upload_is_refused_with_its_cause(sqlite_site, mara):
    member = Visitor.signed_in(sqlite_site, "theo", team="crew")
    hers = {"file": ("a.csv", b"person,question,choice\nmara,Go?,Yes\n")}

    assert "Choose a file" in mara.send(UPLOAD, "preview", 422).text
    assert "PDF" in mara.send(UPLOAD, "preview", 422, {"file": ("a.csv", b"%PDF-1.7\n")}).text
    assert "20 MB" in mara.send(UPLOAD, "preview", 413, {"file": ("a", b"x" * (21 << 20))}).text
    assert "again" in mara.send(UPLOAD, "record", 422, name="a.csv", packed="AAAA").text
    assert "mara" in member.send(UPLOAD, "preview", 403, hers).text
    member.send("/teams/new/upload", "preview", 404, hers)
    broken = {"Content-Type": "multipart/form-data; boundary=x"}
    assert mara.http.post(UPLOAD, content=b"nonsense", headers=broken).status_code == 422


def test_decisions_are_captured_edited_searched_and_exported(sqlite_site, call, mara):
    file, log = {"file": ("meeting.txt", MEETING.read_bytes())}, "/teams/crew/decisions"
    both = mara.send("/teams/crew/meetings", "capture", 422, file, transcript="Ann: Typed words.")
    assert both.text.count("Ann: Typed words.") == 1
    mara.send("/teams/crew/meetings", "capture", files=file, transcript="", title="Weekly")
    wait_for_capture(sqlite_site, "crew", 1)
    mara.send("/teams/crew/meetings", "match", name="Theo", person="mara")
    first = call(decisions.QUERY_HISTORY, team="crew", standing="candidate").decisions[0]
    assert first.quote in mara.open("/teams/crew/meetings/1").text

    mara.send(log, "reject", id=first.id, text="Not this.")
    rejected = call(decisions.GET_DECISION, team="crew", id=first.id)
    assert (rejected.standing, rejected.text) == ("rejected", first.text)

    mara.send(f"{log}/{first.id}", "confirm", text="Edited first.", owner="")
    assert "Edited first." in mara.open(log).text
    mara.send(f"{log}/{first.id}", "reject", text="")

    entered = mara.send(log, "enter", text="=Raise prices.", owner="Ann", rationale="Costs rose.")
    [decision] = call(decisions.QUERY_HISTORY, team="crew").decisions
    assert "Costs rose." in entered.text
    mara.send(f"{log}/{decision.id}", "amend", text=decision.text, owner="", rationale="")
    amended = call(decisions.GET_DECISION, team="crew", id=decision.id)
    assert (amended.owner, amended.rationale) == (None, "")
    assert "Raise prices" in mara.open(f"{log}?search=pricing&since=&outcome=none").text
    assert "No decision matches" in mara.open(f"{log}?outcome=good").text
    assert "'=Raise prices." in mara.http.get(f"{log}/export?format=csv").text


def test_a_long_diff_is_approved_only_where_all_of_it_is_shown(sqlite_site, call, mara):
    agent = sqlite_site.agent("mara")
    agent.call(skills.PUT_SKILL, name="email", files={"SKILL.md": "Be brief.\n"})
    mara.send("/skills", "lock", name="email")
    mara.send("/skills/email", "learn", learns="True")
    long = {"SKILL.md": "A line.\n" * 2_000 + "The last line."}
    proposal = agent.call(skills.PUT_SKILL, name="email", files=long).proposal
    address = f"/skills/email/proposals/{proposal}"

    assert "approve" not in mara.open("/skills").values("_action")
    assert "The last line." in mara.open(address).text
    assert "approve" in mara.open(address).values("_action")
    mara.send(address, "reject")
    mara.send(address, "approve", 409)
    mara.send("/skills/email", "unlock")
    skill = call(skills.GET_SKILL, person="mara", name="email")
    assert (skill.version, skill.locked, skill.learns) == (1, False, True)


def test_tasks_are_steered_and_stuck_ones_stand_out(sqlite_site, call, mara):
    worker = sqlite_site.agent("theo")
    mara.send("/tasks", "create", title="Move the backups", team="crew", priority="1")
    claim = worker.call(work.CLAIM_TASK)
    address = f"/tasks/{claim.task.id}"
    worker.call(work.ASK_ON_TASK, id=claim.task.id, lease=claim.lease, question="Which region?")
    assert "Which region?" in mara.open("/").text

    assert Visitor.signed_in(sqlite_site, "theo").open(address).values("_action") == []
    assert "not saved" not in mara.send(address, "answer", answer="The nearest.").text
    assert "Too late." in mara.send(address, "answer", 409, answer="Too late.").text
    lease = worker.call(work.CLAIM_TASK).lease
    worker.call(work.FAIL_TASK, id=claim.task.id, lease=lease, error="No quota.", permanent=True)
    mara.send("/tasks", "create", title="Water the plants", team="crew")
    assert "1 task is stuck" in mara.open("/tasks").text
    assert "Water the plants" not in mara.open("/tasks?stuck=true").text
    assert "Nothing waits" in mara.send("/", "dismiss", ids=claim.task.id).text

    mara.send(address, "reopen")
    mara.send(address, "cancel")
    history = call(tasks.GET_TASK, id=claim.task.id).history
    assert [entry.action for entry in history if entry.by == "mara"][1:] == [
        "answered",
        "reopened",
        "cancelled",
    ]


def test_the_audit_shows_and_exports_only_what_the_viewer_may_see(sqlite_site, mara):
    theo = Visitor.signed_in(sqlite_site, "theo", team="crew")
    mara.open("/profile")
    theo.open("/profile")

    export = theo.http.get("/audit/export?operation=get_profile&since=2020-01-01&own_visits=true")
    rows = list(csv.DictReader(io.StringIO(export.text.lstrip("\ufeff"))))
    assert [(row["caller"], row["surface"]) for row in rows] == [("theo", "console")]
    assert "attachment" in export.headers["content-disposition"]
    assert "No entry matches" in theo.open("/audit?person=mara&own_visits=true").text
    assert "No entry matches" in theo.open("/audit?operation=get_profile&person=").text
    assert "No entry matches" not in theo.open("/audit?operation=sign_in").text
    assert "since" in theo.open("/audit?since=yesterday", 422).text
