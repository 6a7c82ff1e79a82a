"""Runs Hermes 0.19.0 with a scripted model. This tests the plumbing, not a model's behaviour."""

import json
import os

from sync_hermes.hosts.hermes.home import Home
from sync_hermes.standalone.plugin.budget import CALLS_A_DAY, Budget
from tests.needs import hermes_bin
from tests.support.principled import (
    HISTORY,
    LEASE,
    RULE,
    confirm_all,
    decision,
    principles_of,
    proposing,
)
from tests.support.scripted_model import text_of
from tests.support.site import command

WAREHOUSE = "The warehouse is cheaper if we commit until 2032. Should I sign?"
THINGS = ["tea", "paper", "soap", "badges", "plants", "mugs", "pens", "biscuits"]


def finds_the_rule(request):
    return json.dumps(proposing(text_of(request, "user")))


def turn_and_wait(hermes):
    hermes.model.script, hermes.model.requests = ["Hello.", finds_the_rule], []
    hermes.turn_and_wait()
    return hermes.model.requests


def test_a_precedent_from_a_history_of_300_follows_the_message_once(sqlite_site, hermes):
    routine = [
        decision(
            f"r{n}", f"Order {THINGS[n % 8]} in week {n}?", "Yes|No", "low again", "2025-09-01"
        )
        for n in range(300 - len(HISTORY))
    ]
    sqlite_site.record([*HISTORY, *routine])
    hermes.install(sqlite_site.url, sqlite_site.key("member"))

    _, [first] = hermes.say(WAREHOUSE)
    _, [chore] = hermes.say("Fix the typo")
    _, [again] = hermes.say(WAREHOUSE)

    after_the_message = text_of(first, "user").partition(WAREHOUSE)[2]
    assert LEASE["question"] in after_the_message
    assert LEASE["rationale"] in after_the_message
    assert LEASE["question"] not in text_of(chore)
    assert text_of(again).count(LEASE["question"]) == 1
    assert text_of(chore, "system") == text_of(again, "system")


def test_the_plugins_reading_proposes_what_reaches_a_turn_once_confirmed(sqlite_site, hermes):
    sqlite_site.record(HISTORY)
    hermes.install(sqlite_site.url, sqlite_site.key("member"), "--reflect")

    _, reading = turn_and_wait(hermes)

    assert not reading.get("tools")
    assert [(one.text, one.status) for one in principles_of(sqlite_site)] == [(RULE, "proposed")]
    assert RULE not in text_of(hermes.say(WAREHOUSE)[1][0])
    confirm_all(sqlite_site)
    assert RULE in text_of(hermes.say(WAREHOUSE)[1][0], "system")


def test_the_plugin_reads_nothing_without_consent_or_past_its_budget(sqlite_site, hermes):
    sqlite_site.record(HISTORY)
    key = sqlite_site.key("member")
    hermes.install(sqlite_site.url, key)
    assert len(turn_and_wait(hermes)) == 1

    hermes.install(sqlite_site.url, key, "--reflect")
    Budget(Home(hermes.home).plugin).note(calls=CALLS_A_DAY)
    assert len(turn_and_wait(hermes)) == 1


def test_reflect_reads_with_the_model_of_hermes(sqlite_site, hermes):
    sqlite_site.record(HISTORY)
    hermes.install(sqlite_site.url, sqlite_site.key("member"))
    env = {"PATH": f"{hermes_bin()}{os.pathsep}{os.environ['PATH']}"} | {
        name: hermes.environment()[name] for name in ("PYTHONPATH", "ALLOWED_PORTS")
    }
    hermes.model.otherwise = 400

    failed = command("reflect", "member", "--home", hermes.home, env=env, check=False)
    hermes.model.script = [finds_the_rule]
    done = command("reflect", "member", "--home", hermes.home, env=env)

    assert "Your model gave no answer" in failed.stderr
    assert "1 new proposal" in done.stdout
    assert [one.text for one in principles_of(sqlite_site)] == [RULE]
