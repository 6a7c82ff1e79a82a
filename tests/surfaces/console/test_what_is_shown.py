"""Crawls the whole console: once empty, and once with markup in every stored text."""

import json
from urllib.parse import quote

import pytest
from starlette.routing import compile_path

from sync_hermes.api import decisions, skills
from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY
from sync_hermes.api.captures import CAPTURE_DECISION
from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.contracts import REGISTER_CONTRACT
from sync_hermes.api.drafts import FILE_DRAFT
from sync_hermes.api.evaluation import SET_CONTEXT
from sync_hermes.api.fleet.roster import APPLY_ROSTER
from sync_hermes.api.fleet.work import CHECK_IN, FILE_OUTPUT
from sync_hermes.api.interview import ANSWER_DILEMMA
from sync_hermes.api.ledger import tasks, work
from sync_hermes.api.principles import ADD_PRINCIPLE, JUDGE_CHOICE
from sync_hermes.api.profiles import DISPUTE_SIGNAL
from sync_hermes.api.questions import ASK_TEAM, REVEAL_ANSWERS
from sync_hermes.api.trust import SET_PREFERENCE
from sync_hermes.api.visibility import GRANT_ACCESS
from sync_hermes.surfaces.console.page import REVISIONS_AS_IDS
from sync_hermes.surfaces.console.pages import PAGES
from tests.support.console import Visitor, wait_for_capture
from tests.support.contracts import contract
from tests.support.fleet import roster
from tests.support.interview import sit
from tests.support.labelled import label

CONTRACT = ("/profile", "/teams/crew", "/teams/crew/decisions", "/skills", "/tasks", "/audit")


class Plants(list):
    def __call__(self, field, closing="</textarea></title></pre>"):
        self.append(field)
        return f"{closing}\"'><x-planted onclick={field}>{{{{7*7}}}}"


def planted(site):
    """Returns the owner's handle, the team's handle, and every field that was filled."""
    plant, call = Plants(), site.operator.call
    team, owner, colleague = plant("team", ""), plant("owner", ""), plant("colleague", "")
    yes, no, category = plant("yes", ""), plant("no", ""), plant("category", "")
    question, rationale = plant("question"), plant("rationale")
    rows = [
        {
            "person": person,
            "question": f"{question} {number}?",
            "options": [yes, no],
            "choice": yes if person in (owner, "cy") else no,
            "category": category if number % 2 else "other",
            "rationale": f"It is too risky and unsafe, {rationale} case {number}."
            if person == owner
            else f"Private-to-{len(person)}: it costs too much money, in case {number}.",
            "moved_by": [colleague] * (person == owner),
        }
        for number in range(12)
        for person in (owner, colleague, "cy", "di", "eve")
    ]
    site.record(rows, team)
    own, theirs = site.agent(owner, "owner", team), site.agent(colleague, team=team)
    call(GRANT_ACCESS, team=team, person=plant("grantee"))
    call(CREATE_KEY, person=owner, label=plant("label"))
    call(DISPUTE_SIGNAL, person=owner, signal="thrift", note=plant("dispute"))
    call(SET_CONTEXT, person=owner, text=plant("context"), past=True)
    call(SET_PREFERENCE, team=team, person=owner, category=plant("kind"), delegates=[colleague])
    _plant_principles(site, plant, owner, own)
    label(own, {f"unsafe, {rationale} case": "care"})
    _plant_decisions(site, plant, team)
    _plant_first_steps(site, plant, team, owner, own)
    _plant_work(site, plant, team, owner, own, theirs)
    return owner, team, plant


def _plant_principles(site, plant, owner, own):
    """A proposal, and a principle that was broken twice, which puts it on the waiting list."""
    call = site.operator.call
    choices = call(LIST_CHOICES, person=owner, limit=3).choices
    quotes = [{"scenario": one.scenario, "quote": "too risky and unsafe"} for one in choices]
    own.call(ADD_PRINCIPLE, text=plant("proposal"), evidence=quotes)
    stated = call(ADD_PRINCIPLE, person=owner, text=plant("principle"))
    site.clock.advance(1)
    for one in choices[:2]:
        call(JUDGE_CHOICE, id=stated.id, choice_id=one.id, verdict="broken")


def _plant_decisions(site, plant, team):
    call = site.operator.call
    details = {name: plant(f"decision-{name}") for name in ("text", "rationale", "owner")}
    entered = call(decisions.ENTER_DECISION, team=team, alternatives=[plant("other")], **details)
    call(decisions.AMEND_DECISION, team=team, id=entered.id, text=plant("amended"))
    call(decisions.TAG_OUTCOME, team=team, id=entered.id, outcome="bad", note=plant("outcome"))
    said = f"We will go with the blue design {plant('said', '')} for the launch."
    turns = json.dumps([{"speaker": "Ann", "text": "Which?"}, {"speaker": "Bo", "text": said}])
    found = [{"text": "Go with the blue design.", "quote": said, "confidence": 0.3}]
    capture = call(
        CAPTURE_DECISION, team=team, transcript=turns, title=plant("meeting"), decisions=found
    )
    wait_for_capture(site, team, capture.id)


def _plant_first_steps(site, plant, team, owner, own):
    call, option = site.operator.call, plant("option", "")
    said = {"question": plant("asked"), "options": [option, "Neither"]}
    sit(site, owner, "caution", 1)
    why = plant("interview")
    call(ANSWER_DILEMMA, person=owner, dilemma="tax-refund", skip=True, why=why)
    own.call(FILE_DRAFT, **said, choice=option, rationale=plant("draft"))
    path = f"/team/{quote(team)}/questions"
    id_ = call(ASK_TEAM, team=team, context=plant("background"), **said).id
    answer = {"choice": option, "rationale": plant("team-answer")}
    site.http(site.key(owner, human=True)).post(f"{path}/{id_}/answer", json=answer)
    call(REVEAL_ANSWERS, team=team, id=id_)


def _plant_work(site, plant, team, owner, own, theirs):
    files = {"SKILL.md": plant("skill") + "\n", plant("path", ""): "A file.\n"}
    own.call(skills.PUT_SKILL, name="email", files=files, reason=plant("reason"))
    site.operator.call(skills.LOCK_SKILL, person=owner, name="email")
    own.call(skills.PUT_SKILL, name="email", files={"SKILL.md": plant("diff")}, reason=plant("why"))
    task = own.call(tasks.CREATE_TASK, team=team, title=plant("title"), description=plant("what"))
    held = {"id": task.id, "lease": theirs.call(work.CLAIM_TASK).lease}
    for uri in (f"https://example.com/{plant('url')}", f"javascript:{plant('uri')}"):
        theirs.call(work.ADD_TASK_EVIDENCE, **held, kind="log", uri=uri, summary=plant("evidence"))
    theirs.call(FILE_OUTPUT, **held, kind="log", text=plant("output"), summary="Output")
    site.operator.call(APPLY_ROSTER, team=team, roster=roster("bot"))
    site.agent("bot", team=team).call(
        CHECK_IN, team=team, health="unhealthy", note=plant("fault"), model=plant("model")
    )
    theirs.call(work.SUBMIT_TASK, **held, note=plant("note"))
    written = {name: plant(name) for name in ("title", "task", "acceptance", "requesting_agent")}
    manifest = {"purpose": plant("purpose"), "commands": [plant("command")]}
    asked = contract(manifest=manifest, approval="signed", owner=owner, **written)
    theirs.call(REGISTER_CONTRACT, contract=asked.text)


def assert_only_text(page):
    for tag, attributes in page.elements:
        assert tag not in ("x-planted", "style")
        assert not any(name.startswith("on") or name == "style" for name in attributes)
        assert not attributes.get("href", "").startswith("javascript")
        assert tag != "script" or attributes["src"].startswith("/static/")


def test_markup_stays_text_and_nobody_reads_anothers_reasons(sqlite_site):
    owner, team, fields = planted(sqlite_site)
    visitor, root = Visitor.signed_in(sqlite_site, owner), f"/teams/{quote(team, safe='')}"
    pages = visitor.everywhere()
    typed, table = (
        fields("typed"),
        "person,question,choice,rationale\ndi,{0},{0},Private-to-2\n,{0},",
    )
    file = {"file": (fields("name", "") + ".csv", table.format(fields("cell", "")[2:]).encode())}
    shown = [
        *pages.values(),
        visitor.send(root, "ask", question=typed),
        visitor.send(f"{root}/upload", "preview", files=file),
        visitor.send(f"{root}/decisions", "enter", 422, text=typed, owner=typed, due_on=typed),
        visitor.open(f"{root}/decisions?search={quote(typed)}&category={quote(typed)}"),
        visitor.open(f"/audit?person={quote(typed)}"),
        visitor.open(f"/teams/{quote(fields('path-part', ''))}", 404),
    ]

    for page in shown:
        assert_only_text(page)
        assert "Private-to" not in page.text
    html = "".join(page.html for page in shown)
    assert [field for field in fields if f"onclick={field}&gt;" not in html] == []
    walked = {path.partition("?")[0] for path in pages}
    assert len(walked) >= sum(page.template is not None for page in PAGES)
    teammate = Visitor.signed_in(sqlite_site, "di").everywhere().values()
    assert not any("too risky" in page.text for page in teammate)
    assert any("Private-to-2" in page.text for page in teammate)


def test_every_form_that_acts_names_what_it_showed(sqlite_site):
    """Every `Action` needs an `on=`, so that a form from a stale page is refused."""
    undeclared = [(p.path, name) for p in PAGES for name, one in p.actions.items() if not one.on]
    assert undeclared == []
    owner, _, _ = planted(sqlite_site)
    routes = [(compile_path(page.path)[0], page.actions) for page in PAGES]

    checked = set()
    for path, page in Visitor.signed_in(sqlite_site, owner).everywhere().items():
        for form in page.forms:
            if form.attributes["action"] == "/sign-out":
                continue
            actions = next(its for route, its in routes if route.match(path.partition("?")[0]))
            [subject] = {actions[name].subject for name in form.actions}
            if subject:
                assert form.hidden["_seen"], (path, form.actions)
                assert form.attributes["autocomplete"] == "off"
                checked.add(subject.noun)
            elif actions[form.actions[0]].on == REVISIONS_AS_IDS:
                assert form.hidden["ids"]
            else:  # A hidden field identifies a subject, unless it holds the very text to act on.
                given = {name for name in form.hidden if not name.startswith("_")}
                assert not given or form.actions[0] in ("withdraw", "found", "key"), form.actions
    assert {"task", "draft", "decision", "contract", "principle", "batch"} <= checked


@pytest.mark.parametrize("role", ["owner", "member"])
def test_a_newcomer_is_told_what_to_do_next(sqlite_site, role):
    pages = Visitor.signed_in(sqlite_site, "ada", role, "crew").everywhere()

    for path in ("/", *CONTRACT[:-1], "/admin/agent-eval"):
        assert 'class="empty"' in pages[path].html, path
    assert ("/teams/crew/meetings" in pages) == (role == "owner")


def test_each_page_forbids_inline_script_and_loads_nothing_from_elsewhere(site):
    ada = Visitor.signed_in(site, "ada", "admin", "crew")
    for path in (*CONTRACT, "/admin/agent-eval", "/docs/agent-skill", "/sign-in", "/tasks/t9"):
        reply = ada.http.get(path)
        policy = reply.headers["content-security-policy"]
        assert reply.status_code == (404 if path == "/tasks/t9" else 200)
        assert "default-src 'none'" in policy
        assert not any(word in policy for word in ("unsafe", "http", "*"))
        assert reply.headers["cache-control"] == "no-store"


def test_a_role_sees_only_its_pages(sqlite_site):
    site = sqlite_site
    site.operator.call(ADD_MEMBER, team="crew", person="ada", role="owner")
    site.operator.call(GRANT_ACCESS, team="crew", person="guest")
    statuses = {
        Visitor.signed_in(site, "bo", team="crew"): [200, 200, 200, 403, 403],
        Visitor.signed_in(site, "guest"): [200, 403, 403, 403, 403],
        Visitor.signed_in(site, "out", "owner", "other"): [404] * 5,
    }
    paths = [f"/teams/crew{page}" for page in ("", "/decisions", "/members", "/meetings")]

    for visitor, expected in statuses.items():
        asked = [*paths, "/admin/agent-eval?team=crew"]
        assert [visitor.http.get(path).status_code for path in asked] == expected
        forged = {"person": "mole", "role": "owner"}
        visitor.send("/teams/crew/members", "add", expected[-1], **forged)
    assert "not_found" in [entry.outcome for entry in site.audit(person="out", team="crew")]


def test_a_wrong_address_is_a_page_for_a_browser_and_a_problem_for_a_program(sqlite_site):
    http, browser = Visitor(sqlite_site).http, {"Accept": "text/html"}
    replies = (
        http.get("/nope", headers=browser),
        http.get("/nope"),
        http.get("/api/", headers=browser),
    )

    assert [reply.status_code for reply in replies] == [404] * 3
    assert ["html" in reply.headers["content-type"] for reply in replies] == [True, False, False]
