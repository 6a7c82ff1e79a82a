import random

import pytest

from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES
from sync_hermes.api.evaluation import EVALUATE_TEAM, GET_AGENT_LIFT, SET_CONTEXT
from sync_hermes.api.profiles import SUBMIT_FEEDBACK
from sync_hermes.people.evaluation.own_model import Replay
from tests.support.samples import CAUTIOUS, THRIFTY
from tests.support.site import call_tool
from tests.support.voting import coin_flips, evaluated, habits, two_camps, vote

SIDES = ("Take the safer route with less risk", "Take the cheaper route and save money")


def varied_history(seed):
    """Choices with reasons, options that stand for signals, and scenarios without options."""
    draw, rows = random.Random(seed), []
    for hour, (scenario, person) in enumerate(
        draw.sample([(s, p) for s in range(14) for p in range(5)], 70)
    ):
        options = SIDES if scenario % 3 == 0 else ("Yes", "No")
        columns = {
            "options": options if scenario % 2 else "",
            "rationale": draw.choice(CAUTIOUS + THRIFTY),
        }
        rows.append(vote(f"p{person}", f"s{scenario}", draw.choice(options), hour, **columns))
    return rows


@pytest.mark.parametrize("at", [7, 20, 48, 61])
def test_a_prediction_owes_nothing_to_its_own_choice_or_to_anything_later(
    sqlite_site, snapshots, at
):
    one = varied_history(1)
    stated = one[at]["options"]
    changed = next(o for o in stated if o != one[at]["choice"]) if stated else "Something else"
    done = {(row["person"], row["scenario"]) for row in one[: at + 1]}
    later = [
        row | {"decided_at": "2025-06-01"}
        for row in varied_history(2)
        if (row["person"], row["scenario"]) not in done
    ]
    other = [*one[:at], one[at] | {"choice": changed, "rationale": "It is only fair."}, *later[1:]]
    sqlite_site.record([vote(f"p{p}", "s", "Yes", 0) for p in range(5)], team="elsewhere")
    for person in range(5):
        sqlite_site.operator.call(SET_CONTEXT, person=f"p{person}", text=THRIFTY[person])
    sqlite_site.record(one, team="one")
    sqlite_site.record(other, team="other")
    sqlite_site.service.jobs.run_due()

    first, second = snapshots(sqlite_site, "one"), snapshots(sqlite_site, "other")

    assert first[: at + 1] == second[: at + 1]
    assert first[at + 1 :] != second[at + 1 :]
    assert any({"base", "A", "B", "C", "D"} < snapshot.keys() for snapshot in first[: at + 1])


def test_history_is_replayed_in_time_order_however_it_arrives(site, snapshots):
    rows = varied_history(3)
    site.record(rows, team="whole")
    for part in (rows[50:60], rows[:25][::-1], rows[60:61], rows[25:50], rows[61:]):
        site.record(part, team="parts")
        site.service.jobs.run_due()

    assert len(snapshots(site, "whole")) == 70
    assert snapshots(site, "parts") == snapshots(site, "whole")


def test_a_changed_vote_comes_after_those_of_the_same_date(site, snapshots):
    site.record([vote(person, "s", "Yes", 0) for person in "abc"])
    site.record([vote("a", "s", "No", 0)])
    site.record([vote(p, "s", "No" if p == "a" else "Yes", 0) for p in "bca"], team="at once")
    site.service.jobs.run_due()

    assert sorted(map(str, snapshots(site))) == sorted(map(str, snapshots(site, "at once")))


def test_base_rates_know_nothing_of_the_person(sqlite_site):
    sqlite_site.record(habits(1, 30))

    found = evaluated(sqlite_site).conditions

    assert found["base"].accuracy == 0.5 < 0.75 < found["B"].accuracy


def test_a_score_over_a_few_choices_is_withheld_from_a_key(sqlite_site):
    sqlite_site.record([vote("colleague", "one", "Yes", 0), vote("asker", "other", "Yes", 1)])
    sqlite_site.service.jobs.run_due()

    lift = sqlite_site.agent("asker").call(GET_AGENT_LIFT)

    assert (lift.conditions["base"].n, lift.conditions["base"].log_loss) == (1, None)
    assert lift.over_base.accuracy_without is None


def test_deleting_a_choice_removes_the_snapshots_that_held_it(site, snapshots):
    rows = habits(4, 8)
    site.record(rows)
    site.record(rows[:9] + rows[10:], team="clean")
    site.service.jobs.run_due()
    theirs = site.operator.call(LIST_CHOICES, person=rows[9]["person"], team="crew").choices

    site.operator.call(DELETE_CHOICE, id=next(c.id for c in theirs if c.scenario == "s2"))

    assert len(snapshots(site)) == 9
    assert evaluated(site).conditions["B"].n == 31
    assert snapshots(site) == snapshots(site, "clean")


def test_a_deletion_during_a_replay_leaves_no_snapshot_that_held_it(site, snapshots, monkeypatch):
    rows = habits(3, 5)
    site.record(rows[1:], team="clean")
    site.service.jobs.run_due()
    site.record(rows)
    doomed = [site.operator.call(LIST_CHOICES, person=rows[0]["person"], team="crew").choices[-1]]
    add = Replay.add

    def add_and_meanwhile_delete(replay, vote):
        add(replay, vote)
        if doomed:
            site.operator.call(DELETE_CHOICE, id=doomed.pop().id)

    monkeypatch.setattr(Replay, "add", add_and_meanwhile_delete)
    site.service.jobs.run_due()

    assert snapshots(site) == snapshots(site, "clean")


def test_recording_only_queues_one_job_and_a_changed_vote_is_not_reported_stale(site):
    rows = habits(3, 5)
    for row in rows:
        site.record([row])

    assert site.sql("SELECT job, state FROM tasks") == [("replay_choices", "open")]
    assert site.operator.call(EVALUATE_TEAM, team="crew").pending == {"crew": 15}
    assert evaluated(site).pending == {}

    site.record([rows[6] | {"choice": "No", "rationale": "On second thought."}])
    meanwhile = site.operator.call(EVALUATE_TEAM, team="crew")

    assert (meanwhile.conditions["B"].n, meanwhile.pending) == (6, {"crew": 9})
    assert "9 choices yet to be replayed" in meanwhile.summary
    assert evaluated(site).conditions["B"].n == 15


def test_each_condition_gains_only_from_what_it_may_know(sqlite_site):
    teams = {"habits": habits(), "camps": two_camps(), "luck": coin_flips()}
    for team, rows in teams.items():
        sqlite_site.record(rows, team=team)

    habit, camps, luck = (evaluated(sqlite_site, team) for team in teams)

    assert habit.conditions["B"].accuracy > 0.8 > 0.6 > habit.conditions["base"].accuracy
    assert habit.over_base.low > 0
    assert camps.conditions["D"].accuracy > 0.8 > 0.65 > camps.conditions["B"].accuracy
    assert luck.over_base.verdict == "no_better"
    assert "That gain is beyond chance" in habit.summary
    assert "That gain" not in luck.summary


def test_an_agent_reads_its_persons_lift_with_their_thumbs(site):
    site.record(habits())
    site.record([vote("newcomer", "s1", "Yes", 999)])
    site.service.jobs.run_due()
    agent = site.agent("p0")
    for useful in (True, True, False):
        agent.call(SUBMIT_FEEDBACK, read_id=site.profile("p0").read_id, useful=useful)

    lift = call_tool(site.url, site.key("p0"), "sync_get_agent_lift_for_user").structured_content
    shown = lift["over_base"]

    assert lift["summary"].startswith(
        f"Over 30 of your choices, an agent with your profile predicts you "
        f"{shown['accuracy_with']:.0%} of the time, against {shown['accuracy_without']:.0%} without"
    )
    assert (lift["predictor"], lift["feedback"]) == ("sync", {"up": 2, "down": 1})
    assert "D" not in lift["conditions"]
    assert "too few to tell" in site.operator.call(GET_AGENT_LIFT, person="newcomer").summary


def test_a_choice_among_unknown_options_is_counted_apart(sqlite_site):
    answers = ["Tea", "Coffee", "Tea", "Juice"]
    sqlite_site.record([vote(f"p{n}", "s", one, n, options="") for n, one in enumerate(answers)])

    found = evaluated(sqlite_site)

    assert (found.conditions["base"].n, found.unscored, found.pending) == (1, 3, {})
