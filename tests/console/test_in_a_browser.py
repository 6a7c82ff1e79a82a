"""The made-up team in Chromium. The browser starts once, since that is slow."""

from contextlib import ExitStack

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from sync_hermes.api import decisions, skills
from sync_hermes.api.access import ADD_MEMBER, LIST_KEYS
from sync_hermes.api.contracts import GET_CONTRACT, REGISTER_CONTRACT
from sync_hermes.api.drafts import FILE_DRAFT
from sync_hermes.api.ledger import tasks
from sync_hermes.api.questions import ASK_TEAM
from sync_hermes.api.shadow import SET_CONTEXT
from sync_hermes.app.demo import load_demo, open_console
from sync_hermes.app.demo_work import MEETING
from sync_hermes.core.progress import silent
from sync_hermes.core.settings import Settings
from tests.needs import chromium
from tests.support.console import Visitor, link_for, wait_for_capture
from tests.support.contracts import contract
from tests.support.fleet import Fleet, roster, spent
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
    """By keyboard alone: tabs to the first such control, which must show its focus."""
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
    page.get_by_role("button", name="Confirm").click()
    page.get_by_role("link", name="Waiting").click()
    page.get_by_role("link", name="Open").click()
    page.get_by_label("Wait", exact=True).check()
    page.get_by_label("Why?").fill("Too risky.")
    page.get_by_role("button", name="Save my answer").click()
    page.get_by_role("button", name="Reveal the answers").click()

    expect(page.get_by_text("mara chose Wait")).to_be_visible()
    profile = sqlite_site.profile("mara")
    assert (profile.interview.answers, profile.choices_count) == (1, 2)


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


def test_every_page_passes_axe_wide_and_light_and_narrow_and_dark(sample, page):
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

    assert len(paths) >= 18
    assert faults == []
