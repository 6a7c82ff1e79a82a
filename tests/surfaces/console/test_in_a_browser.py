"""The console in Chromium, with the demo's team. The browser starts once, since that is slow."""

from contextlib import ExitStack

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from sync_hermes.api import decisions, skills
from sync_hermes.api.access import ADD_MEMBER, LIST_KEYS
from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.contracts import GET_CONTRACT, REGISTER_CONTRACT
from sync_hermes.api.drafts import FILE_DRAFT
from sync_hermes.api.evaluation import SET_CONTEXT
from sync_hermes.api.interview import LIST_INTERVIEW_ANSWERS
from sync_hermes.api.ledger import tasks
from sync_hermes.api.principles import ADD_PRINCIPLE, JUDGE_CHOICE, LIST_PRINCIPLES
from sync_hermes.api.questions import ASK_TEAM
from sync_hermes.app.demo import MEETING, load_demo, open_console
from sync_hermes.core.progress import silent
from sync_hermes.core.settings import Settings
from tests.needs import chromium
from tests.support.chats import FRIDAYS, LEASE, POSTGRES, VAN, drafts_of, export_of, learn_offline
from tests.support.console import Visitor, link_for, wait_for_capture
from tests.support.contracts import contract
from tests.support.fleet import Fleet, roster, spent
from tests.support.labelled import label
from tests.support.samples import CAUTIOUS, THRIFTY, rows_of
from tests.support.site import Site
from tests.support.work import create

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=QUIET)


@pytest.fixture
def sample():
    settings = Settings.from_environment()
    load_demo(settings, silent)
    with ExitStack() as stack:
        site = Site(settings, stack)
        site.operator.call(SET_CONTEXT, person="mara", text="She avoids risk.", past=True)
        asked = contract(approval="signed", owner="mara")
        site.operator.call(REGISTER_CONTRACT, contract=asked.text)
        fleet = Fleet(site, roster("bot", budget={"usd": 5}), team="sample")
        fleet.roll_out("bot")
        # Assigned, or the demo's own worker would claim it.
        fleet.check_in("bot", run=spent(task=create(fleet.boss, team="sample", assignee="bot").id))
        site.link = open_console(settings, site.url).url
        wait_for_capture(site, "sample", 1)
        yield site


@pytest.fixture
def page(browser):
    context, errors = browser.new_context(), []
    page = context.new_page()
    page.on("console", lambda message: errors.extend([message.text] * (message.type == "error")))
    page.on("pageerror", errors.append)
    yield page
    context.close()
    assert errors == []


def press(page, role, name):
    """Presses Tab until the first such control has the focus, which must be visible."""
    control = page.get_by_role(role, name=name) if role else page.locator("summary", has_text=name)
    wanted = control.first.element_handle()
    for _ in range(150):
        if wanted.evaluate("element => element === document.activeElement"):
            assert wanted.evaluate("element => getComputedStyle(element).outlineStyle") != "none"
            if role in ("link", "button"):
                with page.expect_navigation():
                    page.keyboard.press("Enter")
            elif role is None:
                page.keyboard.press("Enter")
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The keyboard does not reach {name}.")


def test_a_person_does_a_days_work_by_keyboard(sample, page):
    call, status = sample.operator.call, page.get_by_role("status")
    page.goto(sample.link)
    press(page, "button", "Sign in")
    expect(page.get_by_text("waits for your review")).to_be_visible()

    press(page, "link", "Profile")
    evidence = next(one for one in sample.profile("mara").signals if one.name == "evidence")
    quote = page.locator("details", has_text="Dispute evidence").locator("blockquote").first
    expect(quote).to_be_hidden()
    press(page, None, "Evidence")
    expect(quote).to_be_visible()
    expect(quote).to_have_text(evidence.evidence[0].quote)

    page.goto(f"{sample.url}/teams/sample/decisions")
    press(page, "textbox", "What was decided")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("Share the on-call rota.")
    press(page, "button", "Confirm")
    expect(status).to_have_text("The decision is confirmed.")
    press(page, "link", "Share the on-call rota.")
    press(page, "button", "Good")
    [tagged] = call(decisions.QUERY_HISTORY, team="sample", limit=1).decisions
    assert (tagged.text, tagged.outcome.outcome) == ("Share the on-call rota.", "good")

    press(page, "link", "Skills")
    press(page, "button", "Approve")
    assert (
        "Give a date"
        in call(skills.GET_SKILL, person="mara", name="customer-email").files["SKILL.md"]
    )
    press(page, "link", "customer-email")
    press(page, "button", "Roll back to this")
    restored = call(skills.GET_SKILL, person="mara", name="customer-email")
    assert (restored.version, "Never promise" in restored.files["SKILL.md"]) == (4, True)

    press(page, "link", "Tasks")
    press(page, "link", "Load-test the new checkout")
    press(page, "button", "Approve")
    assert call(tasks.LIST_TASKS, state="completed").total == 1

    press(page, "button", "Sign out")
    page.goto(f"{sample.url}/profile")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


def test_a_newcomer_answers_a_dilemma_confirms_a_draft_and_answers_their_team(sqlite_site, page):
    heard = {"question": "Renew the lease?", "choice": "Move", "rationale": "It costs too much."}
    sqlite_site.agent("mara", "owner").call(FILE_DRAFT, **heard)
    sqlite_site.operator.call(ASK_TEAM, team="crew", question="Ship?", options=["Ship", "Wait"])
    page.goto(link_for(sqlite_site, "mara"))
    page.get_by_role("button").click()

    page.get_by_role("link", name="Answer a few dilemmas").click()
    page.get_by_role("radio").nth(1).check()
    page.get_by_label("Why?").fill("It is the safe thing to do.")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("Dilemma 2 of 15")).to_be_visible()
    page.get_by_role("link", name="Drafts").click()
    page.get_by_role("button", name="Keep").click()
    page.get_by_role("link", name="Waiting").click()
    page.get_by_role("link", name="Open").click()
    page.get_by_label("Wait", exact=True).check()
    page.get_by_label("Why?").fill("Too risky.")
    page.get_by_role("button", name="Save my answer").click()
    page.get_by_role("button", name="Reveal the answers").click()

    expect(page.get_by_text("mara chose Wait")).to_be_visible()
    profile = sqlite_site.profile("mara")
    assert (profile.interview.answers, profile.choices_count) == (1, 2)


def propose(site, person, text, choices):
    quotes = [{"scenario": one.scenario, "quote": one.rationale} for one in choices]
    agent = site.as_holder_of(site.key(person))
    assert agent.call(ADD_PRINCIPLE, text=text, evidence=quotes).status == "proposed"


def test_a_batch_of_proposals_is_confirmed_reworded_and_dropped_in_one_step(sqlite_site, page):
    site, reworded = sqlite_site, "Pays for no tool that has a free twin."
    rules = [
        "Takes no step that cannot be undone.",
        "Never buys software.",
        "Keeps every outage secret.",
        "Hires only in the spring.",
    ]
    site.record(rows_of("mara", [*CAUTIOUS[:6], *THRIFTY[:6]]))
    choices = site.operator.call(LIST_CHOICES, person="mara").choices
    for number, rule in enumerate(rules):
        propose(site, "mara", rule, choices[number::4])
    page.goto(link_for(site, "mara"))
    page.get_by_role("button").click()

    page.get_by_role("link", name="Decide").click()
    kept, edited, dropped, left = (page.get_by_role("listitem").filter(has_text=r) for r in rules)
    expect(kept.locator("blockquote")).to_have_count(3)
    edited.get_by_role("textbox").fill(reworded)
    dropped.get_by_role("combobox").select_option(label="No, drop it for good")
    left.get_by_role("combobox").select_option(label="Ask me later")
    page.get_by_role("button", name="Save all answers").click()

    expect(page.get_by_role("status")).to_have_text("Saved. Your agent gets those you confirmed.")
    expect(page.get_by_role("heading", name=reworded)).to_be_visible()
    listed = site.operator.call(LIST_PRINCIPLES, person="mara").principles
    assert [(one.text, one.status) for one in listed] == [
        (reworded, "confirmed"),
        (rules[0], "confirmed"),
        (rules[3], "proposed"),
    ]
    block = site.profile("mara").context_block
    assert [text for text in (*rules, reworded) if text in block] == [rules[0], reworded]
    assert len(site.audit(operation="review_principles")) == 1


def test_an_owner_reads_every_character_of_a_contract_and_approves_it(sqlite_site, page):
    manifest = {"purpose": "Look", "commands": ["df -h\u202e; reboot"]}
    asked = contract(manifest=manifest, approval="signed", owner="mara")
    agent = sqlite_site.agent("mara")
    agent.call(REGISTER_CONTRACT, contract=asked.text)
    page.goto(link_for(sqlite_site, "mara"))
    page.get_by_role("button").click()

    page.get_by_role("link", name="Read it").click()
    expect(page.get_by_text(r"df -h\u202e; reboot")).to_be_visible()
    page.get_by_role("button", name="Approve exactly this").click()

    expect(page.get_by_text("It is approved until")).to_be_visible()
    held = agent.call(GET_CONTRACT, id=asked.id)
    assert ('"approver": "mara"' in held.receipt, "SSH SIGNATURE" in held.signature) == (True, True)


def test_a_new_key_is_in_view_and_a_reload_makes_no_second(sqlite_site, page):
    sqlite_site.operator.call(ADD_MEMBER, team="crew", person="mara")
    page.goto(link_for(sqlite_site, "mara"))
    page.get_by_role("button").click()
    page.goto(f"{sqlite_site.url}/profile/settings#keys")

    page.get_by_role("button", name="Make a key").click()
    expect(page.get_by_text("sync_agent_")).to_be_in_viewport()
    page.wait_for_load_state()
    page.reload()

    assert sqlite_site.operator.call(LIST_KEYS).total == 1


def test_a_capture_is_followed_to_its_end(sqlite_site, page):
    sqlite_site.agent("mara", "owner")
    page.goto(link_for(sqlite_site, "mara"))
    page.get_by_role("button").click()
    page.goto(f"{sqlite_site.url}/teams/crew/meetings")

    page.get_by_label("Transcript").fill(MEETING.read_text())
    page.get_by_role("button", name="Find its decisions").click()

    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("button", name="Confirm").first).to_be_visible(timeout=60_000)


def fill_the_page_of_principles(site):
    """Adds a proposal, and a principle that was broken twice."""
    call = site.operator.call
    choices = [one for one in call(LIST_CHOICES, person="mara").choices if one.rationale][:3]
    propose(site, "mara", "Paints every boat blue.", choices)
    stated = call(ADD_PRINCIPLE, person="mara", text="Meets nobody on a Monday.")
    site.clock.advance(1)
    for one in choices[:2]:
        judged = call(JUDGE_CHOICE, id=stated.id, choice_id=one.id, verdict="broken")
    assert judged.questioned


def test_every_page_passes_axe_wide_and_light_and_narrow_and_dark(sample, page):
    fill_the_page_of_principles(sample)
    label(sample.as_holder_of(sample.key("mara")), {})
    linked = Visitor.signed_in(sample, "mara").everywhere()
    kinds = {
        "".join(c for c in path if not c.isdigit()): path for path in linked if "?" not in path
    }
    paths = [path for path in kinds.values() if not path.endswith((".md", ".json"))]
    page.goto(sample.link)
    page.get_by_role("button").click()
    axe, faults = Axe(), []

    for path in [*paths, "/sign-in"]:
        page.goto(sample.url + path)
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        for width, scheme in ((1280, "light"), (360, "dark")):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            found = axe.run(page).response["violations"]
            faults += [(path, scheme, one["id"], one["nodes"][0]["html"]) for one in found]
            if page.evaluate("document.documentElement.scrollWidth") > width:
                faults.append((path, width, "scrolls sideways"))

    assert len(paths) >= 19
    assert "/profile/principles" in paths
    assert faults == []


@pytest.mark.parametrize("scripts", [True, False])
def test_back_puts_no_answer_into_another_dilemma_or_draft(sqlite_site, browser, scripts):
    agent = sqlite_site.agent("mara")
    for question in ("Renew the lease?", "Hire a designer?"):
        agent.call(FILE_DRAFT, question=question, choice="Yes", rationale=f"On: {question}")
    page = sqlite_site.closing(browser.new_context(java_script_enabled=scripts)).new_page()
    page.goto(link_for(sqlite_site, "mara"))
    page.get_by_role("button", name="Sign in").click()
    why = page.locator("[name=rationale]").first

    for path, button, shown in (
        ("interview", "Next", ""),
        ("drafts", "Keep", "On: Renew the lease?"),
    ):
        page.goto(f"{sqlite_site.url}/profile/{path}")
        if path == "interview":
            page.get_by_role("radio").first.check()
        why.fill("Meant for the first.")
        with page.expect_navigation():
            page.get_by_role("button", name=button).first.click()
        page.go_back()
        assert why.input_value() == shown
        assert page.locator("input:checked").count() == 0

    assert sqlite_site.operator.call(LIST_INTERVIEW_ANSWERS, person="mara").total == 1


def test_back_returns_what_was_typed_to_the_same_dilemma(sqlite_site, page):
    sqlite_site.agent("mara")
    page.goto(link_for(sqlite_site, "mara"))
    page.get_by_role("button", name="Sign in").click()
    page.goto(f"{sqlite_site.url}/profile/interview")
    page.get_by_role("radio").last.check()
    page.locator("[name=rationale]").fill("Half a thought")
    page.get_by_role("link", name="Teams").click()

    page.go_back()

    expect(page.locator("[name=rationale]")).to_have_value("Half a thought")
    expect(page.get_by_role("radio").last).to_be_checked()


def test_one_key_keeps_edits_drops_or_skips_a_draft(sqlite_site, page, tmp_path):
    learn_offline(export_of(tmp_path / "x.zip", [POSTGRES], [FRIDAYS], [LEASE], [VAN]))
    kept, skipped, edited, _ = drafts_of(sqlite_site)
    page.goto(link_for(sqlite_site, "member"))
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name="Check").click()

    for keys in (["k"], ["s"], ["e", *"desk", "Enter"], ["d"]):
        # The script shows this hint when it begins to listen for the keys.
        expect(page.locator("[data-keys]")).to_be_visible()
        page.wait_for_load_state()
        with page.expect_navigation():
            for key in keys:
                page.keyboard.press(key)

    made = sqlite_site.operator.call(LIST_CHOICES, person="member").choices
    assert {one.choice: one.rationale for one in made} == {
        kept.choice: kept.rationale,
        "desk": edited.rationale,
    }
    assert drafts_of(sqlite_site) == [skipped]
    expect(page.get_by_text("sync-hermes reflect")).to_be_visible()
