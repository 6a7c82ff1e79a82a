"""A withdrawn quote reaches no agent key, by any route."""

import json

import pytest

from sync_hermes.api.access_rules import CallerKind
from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES
from sync_hermes.api.profiles import UNDO_CORRECTION, WITHDRAW_QUOTE
from sync_hermes.api.registry import OPERATIONS
from tests.support.a2a import Agent, new_home, orchestrator
from tests.support.samples import THRIFTY, row, rows_of
from tests.support.site import call_tool

MARK = "Zanzibar"
REGRETTED = f"It is far too risky to sail to {MARK} without a backup plan."
KEPT = "We can go next year."
ASKED = "Should we sail without a backup plan?"
ARGUMENTS = {"team": "crew", "options": ["Yes", "No"]} | dict.fromkeys(
    ("situation", "question", "message", "query", "text"), ASKED
)


def record(site, rationale=f"{REGRETTED} {KEPT}"):
    trip = row(
        "ada", "trip", question=ASKED, options=["Yes", "No"], choice="No", rationale=rationale
    )
    site.record([*rows_of("ada", THRIFTY[:2]), *rows_of("bo", THRIFTY), trip])


def withdraw(site):
    return site.operator.call(
        WITHDRAW_QUOTE, person="ada", quote=f"far too risky to sail to {MARK}"
    )


def routes_that_tell(http):
    """Collects the replies of every read that an agent may call, and the tasks for a model."""
    told = set()
    for operation in OPERATIONS:
        route = operation.route
        is_a_read = not operation.writes or operation.name.startswith("start_")
        if not (route and is_a_read and CallerKind.AGENT in operation.rule.callers):
            continue
        given = {n: it for n, it in ARGUMENTS.items() if n in operation.input.model_fields}
        path = route.path.replace("{team}", given.pop("team") if "{team}" in route.path else "")
        sent = {"params" if route.method == "GET" else "json": given}
        if MARK in http.request(route.method, path, **sent).text:
            told.add(operation.name)
    return told


def test_no_route_gives_it_to_an_agent_and_the_person_keeps_it(site):
    record(site)
    agent, teammates = site.http(site.key("ada")), site.http(site.key("bo"))
    before = routes_that_tell(agent)
    assert before >= {"get_profile", "list_choices", "get_recent_decisions", "get_forecast"}

    made = withdraw(site)

    assert routes_that_tell(agent) == routes_that_tell(teammates) == set()
    assert agent.get("/choices").json()["choices"][0]["rationale"] == KEPT
    human = site.key("ada", human=True)
    assert MARK not in str(call_tool(site.url, human, "sync_get_recent_decisions"))
    assert REGRETTED in site.http(human).get("/choices").json()["choices"][0]["rationale"]
    site.operator.call(UNDO_CORRECTION, id=made.id)
    assert routes_that_tell(agent) == before


@pytest.mark.parametrize(
    "rationale",
    [
        f"<p>It is <b>far</b> too risky to sail to {MARK} &amp; back.</p><p>{KEPT}</p>",
        f"> {REGRETTED}\n{REGRETTED} {KEPT}",
        f"{REGRETTED} {KEPT} {REGRETTED.upper()} {REGRETTED}",
    ],
)
def test_markup_or_a_repeat_does_not_hide_it_from_the_filter(sqlite_site, rationale):
    record(sqlite_site, rationale)

    withdraw(sqlite_site)

    [latest, *_] = sqlite_site.http(sqlite_site.key("ada")).get("/choices").json()["choices"]
    assert latest["rationale"] == KEPT


def test_said_again_later_it_stays_withdrawn_when_the_first_choice_is_deleted(site):
    record(site)
    withdraw(site)
    first = site.operator.call(LIST_CHOICES, person="ada").choices[0]
    site.record([row("ada", "again", rationale=f"{KEPT} {REGRETTED}")])

    site.operator.call(DELETE_CHOICE, id=first.id)

    assert routes_that_tell(site.http(site.key("ada"))) == set()


def delete(site):
    latest = site.operator.call(LIST_CHOICES, person="ada").choices[0]
    site.operator.call(DELETE_CHOICE, id=latest.id)


@pytest.mark.parametrize("take_back", [withdraw, delete])
def test_the_orchestrator_gives_it_neither_anew_nor_from_an_earlier_task(
    sqlite_site, tmp_path, take_back
):
    site = sqlite_site
    site.record([row("ada")], team="other")
    record(site)
    with orchestrator(new_home(site, tmp_path / "orchestrator")) as url:
        agent = Agent(url, site.key("ada"))
        # She has two teams, so the orchestrator opens a task to ask which one.
        earlier = agent.send("How do I tend to decide? And where is the team divided?")
        agent.send("crew", taskId=earlier["id"])
        assert MARK in json.dumps(agent.once_it_is(earlier, "completed"))

        take_back(site)

        kept = (
            agent.call("GetTask", id=earlier["id"]),
            agent.call("ListTasks", includeArtifacts=True),
        )
        assert MARK not in json.dumps([*kept, agent.use("get_user_profile")])
