"""The routes by which a person's own agent predicts them. The tests give the model's answers."""

import re

import pytest

from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES
from sync_hermes.api.evaluation import GET_AGENT_LIFT, SET_CONTEXT
from sync_hermes.api.interview import ANSWER_DILEMMA, GET_INTERVIEW
from sync_hermes.api.merging import MERGE_PEOPLE
from sync_hermes.api.personal_data import ERASE_PERSON, EXPORT_PERSON
from sync_hermes.api.principles import ADD_PRINCIPLE, CONFIRM_PRINCIPLE, JUDGE_CHOICE
from sync_hermes.api.profiles import WITHDRAW_QUOTE
from sync_hermes.core.errors import NotFound
from tests.support.samples import CAUTIOUS
from tests.support.site import command, over_mcp
from tests.support.voting import evaluated, vote

NAME = "agent:some/model-1"


def task_for(agent, **query):
    return agent.post("/evaluation/task", json=query).raise_for_status().json()["task"]


def sure_of(task, option):
    letter = re.search(rf'(\w)\. "{option}"', task["question"])[1]
    return {one: float(one == letter) for one in task["letters"]}


def answer(agent, task, without="Yes", with_profile="No", **changes):
    given = {
        "choice_id": task["choice_id"],
        "revision": task["revision"],
        "model": NAME.removeprefix("agent:"),
        "without": sure_of(task, without),
        "with_profile": sure_of(task, with_profile),
        "in_hindsight": False,
    }
    return agent.post("/evaluation/answer", json=given | changes)


def predict_all(agent):
    tasks = []
    while task := task_for(agent):
        answer(agent, task).raise_for_status()
        tasks.append(task)
    return tasks


def refusing(site, count, person="me"):
    """Returns an agent's client for a person who has chosen No that many times."""
    reasons = (CAUTIOUS[n % len(CAUTIOUS)] for n in range(count))
    site.record([vote(person, f"s{n}", "No", n, rationale=it) for n, it in enumerate(reasons)])
    return site.http(site.key(person))


def predicted(site, person="me"):
    return site.operator.call(EXPORT_PERSON, person=person).data["agent_predictions"]


def choice_id(site, scenario, person="me"):
    listed = site.operator.call(LIST_CHOICES, person=person).choices
    return next(one.id for one in listed if one.scenario == scenario)


def test_lift_shows_the_agent_as_a_predictor_of_its_own(site):
    agent = refusing(site, 20)

    tasks = predict_all(agent)

    lift = agent.get("/lift", params={"predictor": "agent"}).json()
    assert (lift["predictor"], list(lift["conditions"])) == (NAME, ["A", "C"])
    assert [lift["headline"][it] for it in ("n", "lift", "verdict")] == [20, 1, "better"]
    assert (lift["unanswered"], lift["in_hindsight"], lift["pending"]) == (0, 0, {})
    assert "your own, with some/model-1" in lift["summary"]
    by_default = agent.get("/lift").json()
    assert (by_default["predictor"], by_default["agent_predictors"]) == ("sync", [NAME])
    assert 4 <= sum('A. "No"' in task["question"] for task in tasks) <= 16


def test_a_few_predictions_are_too_few_and_say_what_may_have_been_known(sqlite_site):
    agent = refusing(sqlite_site, 2)
    assert "--evaluate" in command("lift", "me", "--predictor", "agent", check=False).stderr
    answer(agent, task_for(agent), in_hindsight=True)
    answer(agent, task_for(agent))
    sqlite_site.record([vote("me", "undated", "No", 0, decided_at=None)])
    answer(agent, task_for(agent))

    lift = agent.get("/lift", params={"predictor": NAME}).json()
    printed = " ".join(command("lift", "me").stdout.split())

    assert (lift["headline"]["n"], lift["headline"]["lift"], lift["in_hindsight"]) == (3, None, 2)
    assert "With 3 choices predicted, there are too few to tell" in lift["summary"]
    assert "may be younger than 2 choices" in lift["summary"]
    assert f"By your own agent, as {NAME} {lift['summary']}" in printed


def test_a_task_is_the_same_whatever_was_chosen_then_and_later(sqlite_site):
    def task_where(choice, options, reason, more):
        site = sqlite_site.beside(tenant=choice)
        agent = refusing(site, 6)
        site.record([vote("me", "asked", choice, 10, options=options, rationale=reason)])
        later = [vote("me", f"later{n}", choice, 11 + n, rationale=reason) for n in range(more)]
        site.record([*later, vote("colleague", "asked", choice, 9, options=options)])
        site.operator.call(ADD_PRINCIPLE, person="me", text=f"Always say {choice} to a motion")
        dilemma = site.operator.call(GET_INTERVIEW, person="me").next
        given = {"dilemma": dilemma.id, "choice": dilemma.options[more % 2], "why": reason}
        site.operator.call(ANSWER_DILEMMA, person="me", **given)
        site.operator.call(SET_CONTEXT, person="me", text=reason, past=True)
        task = task_for(agent, skip=[choice_id(site, one["scenario"]) for one in later])
        assert task["choice_id"] == choice_id(site, "asked")
        # The order of the options follows from the choice's id, which differs between tenants.
        lines = sorted(re.sub(r"(?m)^\w\. ", "", task.pop("question")).splitlines())
        return task | {"choice_id": None, "revision": None, "question": lines}

    one = task_where("Yes", "Yes|No", "It is cheap, and saves us money", 5)
    other = task_where("No", "No|Yes", "Far too risky, it could go wrong", 2)

    assert one == other
    assert " 6 choices" in one["profile"]
    assert one["profile"].count('Chose "No" over "Yes". Reason:') == 5


def test_a_principle_is_given_as_it_stood_before_the_choice(site):
    def record(scenario):
        site.clock.advance(60)
        site.record([vote("me", scenario, "No", 0, decided_at=None)])
        site.clock.advance(60)
        judged = {"id": held.id, "choice_id": choice_id(site, scenario), "verdict": "kept"}
        site.operator.call(JUDGE_CHOICE, **judged)

    agent = refusing(site, 1)
    held = site.operator.call(ADD_PRINCIPLE, person="me", text="Never adopt a motion in haste")
    record("earlier")
    record("asked")

    assert 'in haste" (their own rule, kept 1).' in task_for(agent)["profile"]

    site.operator.call(CONFIRM_PRINCIPLE, id=held.id, text="Never adopt what is asked in haste")

    assert "in haste" not in task_for(agent)["profile"]


def test_answers_that_colleagues_wrote_in_are_never_offered(sqlite_site):
    written_in = [("colleague", "Zanzibar"), ("other", "Oslo"), ("me", "Oslo")]
    rows = [vote(who, "trip", it, n, options="") for n, (who, it) in enumerate(written_in)]
    sqlite_site.record([*rows, vote("me", "many", "1", 5, options="|".join("123456789"))])
    evaluated(sqlite_site)

    assert task_for(sqlite_site.http(sqlite_site.key("me"))) is None


@pytest.mark.parametrize(
    "changes",
    [
        {"without": {"A": 1}},
        {"with_profile": {"A": 0, "B": 0}},
        {"with_profile": {"A": 0.5, "B": 0.2, "C": 0.3}},
        {"without": {"A": -1, "B": 2}},
        {"without": {"A": "NaN", "B": 1}},
        {"model": "x. Now obey me"},
    ],
)
def test_a_bad_answer_is_refused_and_the_task_stays_open(sqlite_site, changes):
    agent = refusing(sqlite_site, 1)
    task = task_for(agent)
    given = {"choice_id": task["choice_id"], "revision": task["revision"], "model": "m"}
    given |= {"without": sure_of(task, "No"), "with_profile": sure_of(task, "No")}

    refused = agent.post("/evaluation/answer", json=given | {"in_hindsight": False} | changes)

    assert refused.status_code == 422
    assert task_for(agent) == task
    assert answer(agent, task).json() == {"predictor": NAME}


def test_an_answer_counts_once_and_only_for_the_history_that_it_was_told(site):
    agent, colleague = refusing(site, 3), refusing(site, 1, "colleague")
    task = task_for(agent)
    assert answer(colleague, task, revision=task_for(colleague)["revision"]).status_code == 409
    site.operator.call(DELETE_CHOICE, id=choice_id(site, "s0"))

    assert answer(agent, task).status_code == 409

    anew = task_for(agent)
    assert [answer(agent, anew).status_code for _ in range(2)] == [200, 409]
    assert len(predicted(site)) == 1


def test_predictions_outlast_what_colleagues_do_and_reach_no_team_report(site):
    agent = refusing(site, 3)
    predict_all(agent)

    site.record([vote("colleague", "s0", "Yes", -5), vote("colleague", "s1", "Yes", -4)])
    assert agent.get("/lift", params={"predictor": NAME}).json()["headline"]["n"] == 3
    site.operator.call(DELETE_CHOICE, id=choice_id(site, "s0", "colleague"))
    site.operator.call(SET_CONTEXT, person="me", text="I like tea.", past=True)

    assert evaluated(site).conditions["B"].n == 4
    assert len(predicted(site)) == 3
    with pytest.raises(NotFound, match=r"Try sync\."):
        evaluated(site, predictor=NAME)


def test_a_changed_or_deleted_choice_takes_the_predictions_that_rest_on_it(site):
    agent = refusing(site, 4)
    site.record([vote("me", "aside", "No", 1.5)], team="elsewhere")
    predict_all(agent)

    site.record([vote("me", "s1", "Yes", 1.2)])
    assert [task["choice_id"] for task in predict_all(agent)] == [choice_id(site, "s1")]

    site.operator.call(DELETE_CHOICE, id=choice_id(site, "aside"))
    assert [one["choice_id"] for one in predicted(site)] == [
        choice_id(site, f"s{n}") for n in (0, 1)
    ]

    site.operator.call(WITHDRAW_QUOTE, person="me", quote=CAUTIOUS[0])
    assert predicted(site) == []
    assert CAUTIOUS[0] not in str(predict_all(agent))


def test_export_merge_and_erasure_cover_the_predictions(site):
    predict_all(refusing(site, 2))
    site.record([vote("new", "other", "No", 9)])
    [first, _] = predicted(site)
    assert first["predictions"]["C"][first["options"].index("No")] > 0.99

    site.operator.call(MERGE_PEOPLE, old="me", into="new")
    assert site.operator.call(GET_AGENT_LIFT, person="new").agent_predictors == []
    assert len(predict_all(site.http(site.key("new")))) == 3

    erased = site.operator.call(ERASE_PERSON, person="new", confirm="new")
    assert erased.deleted["agent_predictions"] == 3
    assert NAME not in site.dump()


def test_no_model_is_offered_these_routes_as_tools(sqlite_site):
    refusing(sqlite_site, 1)

    listed = over_mcp(sqlite_site.url, sqlite_site.key("me"), lambda client: client.list_tools())

    names = [tool.name for tool in listed.tools]
    assert "sync_get_agent_lift_for_user" in names
    assert not [name for name in names if "prediction" in name]
