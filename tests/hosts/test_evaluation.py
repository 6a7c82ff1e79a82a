"""The installed plugin's evaluation, against a real service.

The LLM is scripted, so these prove the plumbing and nothing about a real model's skill.
"""

import json
import os
import re
import threading
import time
from types import SimpleNamespace

import pytest

from sync_hermes.api.evaluation import GET_AGENT_LIFT, SET_CONTEXT
from sync_hermes.api.personal_data import EXPORT_PERSON
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.standalone.plugin.background import Background
from sync_hermes.standalone.plugin.budget import CALLS_A_DAY, Budget
from sync_hermes.standalone.plugin.own_model import OwnModel
from sync_hermes.standalone.shared.installation import Installation
from tests.support.samples import CAUTIOUS
from tests.support.scripted_model import ScriptedModel, text_of
from tests.support.site import command
from tests.support.voting import vote

MEMORY = "Keeps bees in Zanzibar"


def by_the_profile(request):
    """Predicts No if it was given a profile, and otherwise Yes. It repeats the memory too."""
    option = "No" if "Their decision profile" in text_of(request) else "Yes"
    letter = re.search(rf'(\w)\. "{option}"', text_of(request, "user"))[1]
    odds = {"A": 10, "B": 10} | {letter: 90}
    return f'<think>{{"A": 1}}?</think> As one who {MEMORY}:\n```json\n{json.dumps(odds)}\n```'


def refuse(site, count):
    site.record([vote("me", f"s{n}", "No", n, rationale=CAUTIOUS[n]) for n in range(count)])


def remember(folder, *entries, at=None):
    file = Home(folder).memory_files[0]
    file.parent.mkdir(exist_ok=True)
    file.write_text("\n§\n".join(entries), encoding="utf-8")
    if at:
        os.utime(file, (at, at))


def lift(site):
    return site.operator.call(GET_AGENT_LIFT, person="me", predictor="agent")


class Plugin:
    """The installed plugin, with the scripted model in place of Hermes's `ctx.llm`."""

    def __init__(self, site, folder):
        self.home, self.model, self.names = Home(folder), ScriptedModel(), []
        self._where = "--home", folder, "--url", site.url
        self.model.otherwise = by_the_profile
        site.member("me")
        self._env = {"SYNC_API_KEY": site.key("me")}
        self.budget, self.turn_began = Budget(self.home.plugin), threading.Event()
        ctx = SimpleNamespace(llm=self)
        self._background = Background(self.home.plugin, OwnModel(ctx))

    def install(self, *flags):
        command("hermes", "install", *self._where, *flags, env=self._env)
        return Installation.read(self.home.plugin)

    def complete(self, messages, **_):
        text = self.model.reply_to({"messages": messages})["content"]
        return SimpleNamespace(text=text, model=self.names.pop(0) if self.names else "a model")

    def idle(self):
        """Returns the prompts that the model got."""
        self.model.requests.clear()
        self.turn_began.clear()
        self._background.read_what_is_due(self.turn_began)
        return list(map(text_of, self.model.requests))

    def next_day(self):
        self.budget.note(day="yesterday")


@pytest.fixture
def plugin(sqlite_site, tmp_path):
    (tmp_path / "home").mkdir()
    plugin = Plugin(sqlite_site, tmp_path / "home")
    plugin.install("--evaluate")
    return plugin


def test_real_hermes_predicts_between_turns_with_its_memory_and_no_tools(sqlite_site, hermes):
    refuse(sqlite_site, 2)
    sqlite_site.operator.call(SET_CONTEXT, person="me", text="Born in Oslo", past=True)
    hermes.install(sqlite_site.url, sqlite_site.key("me"), "--evaluate")
    remember(hermes.home, MEMORY)
    hermes.model.script, hermes.model.otherwise = ["Hello to you."], by_the_profile

    hermes.turn_and_wait()

    turn, *predictions = hermes.model.requests
    assert turn["tools"]
    assert [request.get("tools") or None for request in predictions] == [None] * 4
    without, with_profile, *of_the_first = prompts = list(map(text_of, predictions))
    assert all(MEMORY in prompt and "Oslo" not in prompt for prompt in prompts)
    assert (CAUTIOUS[0] in without, CAUTIOUS[0] in with_profile) == (False, True)
    assert CAUTIOUS[1] not in "".join(prompts)
    assert CAUTIOUS[0] not in "".join(of_the_first)
    assert text_of(predictions[0], "user") == text_of(predictions[1], "user")
    found = lift(sqlite_site)
    assert (found.predictor, found.headline.n, found.in_hindsight) == ("agent:scripted", 2, 2)
    assert (found.headline.accuracy_without, found.headline.accuracy_with) == (0, 1)
    assert "Zanzibar" not in sqlite_site.dump()


def test_it_is_off_until_asked_for_and_the_answer_is_kept(sqlite_site, tmp_path):
    refuse(sqlite_site, 1)
    (tmp_path / "home").mkdir()
    plugin = Plugin(sqlite_site, tmp_path / "home")

    assert not plugin.install().evaluate
    assert plugin.idle() == []
    flags = (["--evaluate"], [], ["--no-evaluate"], [])
    assert [plugin.install(*one).evaluate for one in flags] == [True, True, False, False]


def test_it_shares_the_days_budget_and_begins_no_choice_that_it_cannot_finish(sqlite_site, plugin):
    refuse(sqlite_site, 8)
    plugin.budget.charge(100)

    assert len(plugin.idle()) == CALLS_A_DAY - 2
    assert plugin.idle() == []
    plugin.next_day()
    plugin.idle()

    assert (lift(sqlite_site).predictor, lift(sqlite_site).headline.n) == ("agent:a-model", 8)


def test_a_turn_stops_it_and_what_was_answered_is_not_asked_again(sqlite_site, plugin):
    refuse(sqlite_site, 1)
    plugin.model.script = [lambda request: plugin.turn_began.set() or by_the_profile(request)]

    [without], [with_profile] = plugin.idle(), plugin.idle()

    assert ("decision profile" in without, "decision profile" in with_profile) == (False, True)
    assert lift(sqlite_site).headline.lift == 1


def test_memory_written_since_a_choice_is_left_out_of_its_prediction(sqlite_site, plugin):
    remember(plugin.home.folder, MEMORY)
    refuse(sqlite_site, 1)
    plugin.idle()
    assert lift(sqlite_site).in_hindsight == 1
    sqlite_site.record([vote("me", "new", "No", 0, decided_at=sqlite_site.clock())])
    remember(plugin.home.folder, MEMORY, "Turned down the new motion", at=time.time() + 1)

    prompts = plugin.idle()

    assert [(MEMORY in it, "Turned down" in it) for it in prompts] == [(True, False)] * 2
    assert (lift(sqlite_site).headline.n, lift(sqlite_site).in_hindsight) == (2, 1)
    assert not any("Zanzibar" in it.read_text() for it in plugin.home.plugin.glob("*.json"))


@pytest.mark.parametrize(
    ("said", "names", "why"),
    [
        (f"I cannot say, of one who {MEMORY}.", [], "no whole JSON object"),
        ('{"A": 0.7, "B"', [], "no whole JSON object"),
        ('{"Zanzibar": 1}', [], "letters probabilities"),
        ('{"A": NaN, "B": 1}', [], "letters probabilities"),
        ('{"A": 0, "B": 0}', [], "letters probabilities"),
        (by_the_profile, ["one", "its fallback"], "Two different models"),
    ],
)
def test_a_bad_answer_says_why_and_its_choice_comes_again_last(
    sqlite_site, plugin, said, names, why
):
    refuse(sqlite_site, 2)
    plugin.model.script, plugin.names = [by_the_profile, said], list(names)

    assert len(plugin.idle()) == 2
    assert plugin.idle() == []

    told = " ".join(command("doctor", "--home", plugin.home.folder, check=False).stdout.split())
    assert why in told
    assert "Zanzibar" not in told
    assert sqlite_site.operator.call(EXPORT_PERSON, person="me").data["agent_predictions"] == []
    plugin.next_day()
    asked = [
        re.search(r'question: "Adopt motion (\w+)', it)[1] for it in plugin.idle() + plugin.idle()
    ]
    assert asked == ["s0", "s0", "s1", "s1"]
    assert (lift(sqlite_site).headline.n, plugin.budget.today()["problems"]) == (2, {})


def test_a_choice_recorded_during_a_prediction_has_it_made_again(sqlite_site, plugin):
    refuse(sqlite_site, 1)

    def meanwhile(request):
        sqlite_site.record([vote("me", "s0", "Yes", 5)])
        return by_the_profile(request)

    plugin.model.script = [meanwhile]

    assert len(plugin.idle()) == 4
    assert (lift(sqlite_site).headline.n, lift(sqlite_site).headline.lift) == (1, -1)
