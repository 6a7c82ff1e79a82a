"""A form from a page that is out of date does nothing, says why, and loses nothing."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from sync_hermes.api import decisions, drafts, evaluation, interview, principles, questions, skills
from sync_hermes.api.access import ADD_MEMBER, LIST_MEMBERS, REMOVE_MEMBER
from sync_hermes.api.captures import CAPTURE_DECISION
from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.fleet.rollouts import ROLL_BACK_ROLLOUT
from sync_hermes.api.ledger import tasks, work
from sync_hermes.api.signal_labels import LIST_LABELS
from tests.support.console import Visitor, wait_for_capture
from tests.support.fleet import Fleet, roster
from tests.support.labelled import confirm_labels, label
from tests.support.samples import THRIFTY, row, rows_of
from tests.support.work import create

pytestmark = pytest.mark.slow


@pytest.fixture
def call(sqlite_site):
    return sqlite_site.operator.call


@pytest.fixture
def mara(sqlite_site):
    return Visitor.signed_in(sqlite_site, "mara", "owner", "crew")


def is_set_aside(page, text):
    """Whether the text is shown for copying, and is in no form that one click would send."""
    return f'<pre class="secret">{text}</pre>' in page.html and page.html.count(text) == 1


def ask(worker, question):
    claim = worker.call(work.CLAIM_TASK)
    worker.call(work.ASK_ON_TASK, id=claim.task.id, lease=claim.lease, question=question)


def test_an_answer_does_not_land_on_a_newer_question(site):
    mara, worker = Visitor.signed_in(site, "mara", "owner", "crew"), site.agent("theo")
    task = create(worker)
    ask(worker, "Keep the backups?")
    old = mara.open(f"/tasks/{task.id}")
    site.operator.call(tasks.ANSWER_TASK, id=task.id, answer="For now.")
    ask(worker, "Delete the database?")

    refused = mara.send_from(old, "answer", 409, answer="Yes, do that.")

    assert "its question" in refused.text
    assert "Delete the database?" in refused.text
    assert is_set_aside(refused, "Yes, do that.")
    assert site.operator.call(tasks.GET_TASK, id=task.id).state == "needs_input"
    assert "conflict" in [one.outcome for one in site.audit(operation="answer_task")]
    mara.send_from(refused, "answer", answer="No.")


def test_of_many_forms_from_one_revision_only_one_acts(site):
    visitors = [Visitor.signed_in(site, f"admin{n}", "admin", "crew") for n in range(6)]
    entered = site.operator.call(decisions.ENTER_DECISION, team="crew", text="Go.")
    path = f"/teams/crew/decisions/{entered.id}"
    forms = [visitor.open(path).form("tag").hidden for visitor in visitors]

    def send(visitor, hidden):
        tag = {"_action": "tag", "outcome": "good", "note": hidden["_token"]}
        return visitor.http.post(path, data=hidden | tag).status_code

    with ThreadPoolExecutor(len(visitors)) as pool:
        statuses = sorted(pool.map(send, visitors, forms))

    assert statuses == [303, 409, 409, 409, 409, 409]


@pytest.mark.parametrize("action", ["promote", "pause", "rollback"])
def test_a_rollouts_buttons_do_not_steer_another(sqlite_site, mara, action):
    fleet = Fleet(sqlite_site, roster("bot", "other"))
    fleet.check_in("bot")
    fleet.roll_out("bot", model="one")
    old = mara.open("/teams/crew/fleet")
    fleet.call(ROLL_BACK_ROLLOUT)
    newer = fleet.roll_out("bot", model="two")
    fleet.check_in("bot")

    refused = mara.send_from(old, action, 409)

    assert "which rollout it is" in refused.text
    assert newer[:12] in refused.text
    assert (fleet.status.rollout.state, fleet.status.rollout.paused) == ("canary", False)
    mara.send_from(refused, action)


def test_discard_spares_a_newer_draft_and_others_hold_nothing_up(sqlite_site, call, mara):
    agent, heard = sqlite_site.agent("mara"), {"question": "Renew?", "rationale": "The rent."}
    id_ = agent.call(drafts.FILE_DRAFT, **heard, choice="Yes").id
    old = mara.open("/profile/drafts")
    agent.call(drafts.FILE_DRAFT, **heard, choice="No")

    refused = mara.send_from(old, "discard", 409)

    assert "the choice" in refused.text
    assert call(drafts.LIST_DRAFTS, person="mara").total == 1
    for number in range(12):  # They push it to the second page.
        agent.call(drafts.FILE_DRAFT, question=f"Buy {number}?", choice="No", rationale="Dear.")
    mara.send_from(refused, "discard")
    assert id_ not in [one.id for one in call(drafts.LIST_DRAFTS, person="mara").drafts]


@pytest.mark.parametrize("action", ["reject", "confirm", "amend"])
def test_a_decision_that_was_confirmed_since_is_left_alone(call, mara, action):
    that = {"team": "crew", "id": call(decisions.ENTER_DECISION, team="crew", text="Go.").id}
    path = f"/teams/crew/decisions/{that['id']}"
    call(decisions.AMEND_DECISION, **that, standing="rejected")
    rejected = mara.open(path)
    call(decisions.AMEND_DECISION, **that, standing="confirmed")
    old = mara.open(path) if action == "reject" else rejected
    call(decisions.AMEND_DECISION, **that, text="Go in May.")

    refused = mara.send_from(old, action, 409, text="Go soon.", owner="Annika")

    now = call(decisions.GET_DECISION, **that)
    assert (now.text, now.standing) == ("Go in May.", "confirmed")
    assert is_set_aside(refused, "Go soon.")
    assert is_set_aside(refused, "Annika")


def test_reject_spares_a_candidate_that_was_confirmed_since(sqlite_site, call, mara):
    said = "We will go with the blue design for the launch."
    found = [{"text": "Go with the blue design.", "quote": said, "confidence": 0.3}]
    capture = call(
        CAPTURE_DECISION, team="crew", transcript=f"Ann: Which?\nBo: {said}", decisions=found
    )
    wait_for_capture(sqlite_site, "crew", capture.id)
    old = mara.open("/teams/crew/decisions")
    mara.send_from(old, "confirm", text="Go with blue.")

    assert "its standing" in mara.send_from(old, "reject", 409).text
    assert call(decisions.QUERY_HISTORY, team="crew").decisions[0].text == "Go with blue."


@pytest.mark.parametrize("action", ["answer", "skip"])
def test_an_answered_dilemma_is_not_answered_over(call, mara, action):
    old, put = mara.open("/profile/interview"), call(interview.GET_INTERVIEW, person="mara").next
    mara.send_from(old, "answer", choice=put.options[0], rationale="First.")
    typed = {"choice": put.options[1], "rationale": "Second."} if action == "answer" else {}

    refused = mara.send_from(old, action, 409, **typed)

    [kept] = call(interview.LIST_INTERVIEW_ANSWERS, person="mara").answers
    assert (kept.choice, kept.why) == (put.options[0], "First.")
    assert is_set_aside(refused, "Second.") == bool(typed)


def test_a_principle_that_was_confirmed_or_reworded_since_is_not_dropped(sqlite_site, call, mara):
    rows, agent = rows_of("mara", THRIFTY[:6]), sqlite_site.agent("mara")
    sqlite_site.record(rows)
    quotes = [{"scenario": one["scenario"], "quote": one["rationale"]} for one in rows]
    id_ = agent.call(principles.ADD_PRINCIPLE, text="Never haggles.", evidence=quotes[:3]).id
    proposed = mara.open("/profile/principles")
    agent.call(principles.ADD_PRINCIPLE, text="Hires only in spring.", evidence=quotes[3:])
    confirmed = mara.send_from(proposed, "review", **{f"answer_{id_}": "confirm"})

    typed = {f"answer_{id_}": "drop", f"text_{id_}": "Seldom haggles."}
    assert is_set_aside(mara.send_from(proposed, "review", 409, **typed), "Seldom haggles.")
    call(principles.CONFIRM_PRINCIPLE, id=id_, text="Haggles once.")
    assert "its wording" in mara.send_from(confirmed, "drop", 409).text
    assert call(principles.LIST_PRINCIPLES, person="mara").principles[0].text == "Haggles once."


def test_labels_that_were_confirmed_since_are_not_deleted(sqlite_site, call, mara):
    sqlite_site.record(rows_of("mara", THRIFTY[:2]))
    label(sqlite_site.agent("mara"), {THRIFTY[0]: "care"})
    old = mara.open("/profile/labels")
    confirm_labels(sqlite_site.as_holder_of(sqlite_site.key("mara", human=True)))

    assert "those confirmed" in mara.send_from(old, "undo", 409).text
    assert call(LIST_LABELS, person="mara").confirmed


def test_a_sealed_answer_is_not_sent_into_the_open_nor_a_changed_count_closed(
    sqlite_site, call, mara
):
    theo, said = sqlite_site.member("theo"), {"question": "Ship?", "options": ["Ship", "Wait"]}
    id_ = call(questions.ASK_TEAM, team="crew", **said).id
    answers = f"/team/crew/questions/{id_}/answer"
    theo.post(answers, json={"choice": "Ship", "rationale": "It is ready."})
    sealed = mara.open(f"/teams/crew/questions/{id_}")
    mara.send_from(sealed, "reveal")

    revealed = mara.send_from(sealed, "answer", 409, choice="Wait", rationale="In private.")
    theo.post(answers, json={"choice": "Wait", "rationale": "It is not."})
    refused = mara.send_from(revealed, "close", 409, rationale="As agreed.")

    assert is_set_aside(revealed, "In private.")
    assert "the count" in refused.text
    assert "As agreed.</textarea>" in refused.html
    assert call(decisions.QUERY_HISTORY, team="crew").total == 0


def test_members_skills_and_settings_that_changed_since_are_left_alone(site):
    call, agent = site.operator.call, site.agent("mara", "owner")
    mara = Visitor.signed_in(site, "mara")
    call(ADD_MEMBER, team="a-team", person="mara", role="owner")
    call(ADD_MEMBER, team="crew", person="theo")
    for text in ("One.", "Two."):
        agent.call(skills.PUT_SKILL, name="email", files={"SKILL.md": text})
    members, skill, settings = map(
        mara.open, ("/teams/crew/members", "/skills/email", "/profile/settings")
    )
    call(REMOVE_MEMBER, team="crew", person="theo")
    agent.call(skills.PUT_SKILL, name="email", files={"SKILL.md": "Three."})
    call(evaluation.SET_CONTEXT, person="mara", text="Newer.")

    assert (
        "no longer there" in mara.send_from(members, "role", 409, person="theo", role="admin").text
    )
    assert "its version" in mara.send_from(skill, "rollback", 409).text
    assert "its version" in mara.send_from(skill, "lock", 409).text
    assert is_set_aside(mara.send_from(settings, "context", 409, text="Older."), "Older.")
    mara.send_from(members, "access")

    assert call(LIST_MEMBERS, team="crew").total == 1
    assert call(skills.GET_SKILL, person="mara", name="email").version == 3


def test_an_upload_that_would_now_replace_a_choice_is_previewed_again(sqlite_site, call, mara):
    file = {"file": ("a.csv", b"person,scenario,question,options,choice\nmara,s,Go?,Yes|No,Yes\n")}
    old = mara.send("/teams/crew/upload", "preview", files=file)
    sqlite_site.record([row("mara", scenario="s", question="Go?", options="Yes|No", choice="No")])

    refused = mara.send_from(old, "record", 409)

    assert "1 updated" in refused.text
    assert call(LIST_CHOICES, person="mara").choices[0].choice == "No"
    mara.send_from(refused, "record")
    assert call(LIST_CHOICES, person="mara").choices[0].choice == "Yes"


@pytest.mark.parametrize("seen", ["", "{}", "[1]", "[" * 100_000], ids=len)
def test_a_form_that_names_no_revision_does_nothing(sqlite_site, call, mara, seen):
    task = create(sqlite_site.agent("theo"))

    mara.send(f"/tasks/{task.id}", "cancel", 409, _seen=seen)

    assert call(tasks.GET_TASK, id=task.id).state == "open"


def test_what_was_typed_is_shown_even_if_the_page_is_gone(sqlite_site, call, mara):
    theo = Visitor.signed_in(sqlite_site, "theo", team="crew")
    old = theo.open("/teams/crew/questions")
    call(REMOVE_MEMBER, team="crew", person="theo")

    refused = theo.send_from(old, "ask", 404, question="A long thought?", options="A\nB")

    assert is_set_aside(refused, "A long thought?")
