import random

import pytest

from benchmarks.made_up_people import made_up_reasons
from sync_hermes.api.profiles import DISPUTE_SIGNAL
from tests.support.samples import CAUTIOUS, THRIFTY, rows_of
from tests.support.voting import coin_flips, two_camps, vote

BUDGET = "Can we afford to spend this much on a new office?"
FAIRNESS = "Is it fair that part-timers are left out of the bonus?"


def names(found):
    return [voice.person for voice in found.voices]


@pytest.mark.parametrize("people", [3, 8, 50])
def test_a_budget_question_and_a_fairness_question_find_their_specialists(
    sqlite_site, view, people
):
    draw, reasons = random.Random(0), made_up_reasons()
    special = {"p1": "thrift", "p2": "fairness"}

    def reasoned(row):
        signal = special.get(row["person"]) or draw.choice(sorted(reasons))
        return row | {"rationale": draw.choice(reasons[signal])}

    sqlite_site.record([reasoned(row) for row in coin_flips(people, 12)])

    budget, fairness = (
        view(sqlite_site, "relevant-voices", question=q) for q in (BUDGET, FAIRNESS)
    )

    assert (names(budget)[0], names(fairness)[0]) == ("p1", "p2")
    assert budget.voices[0].why.startswith("Cites thrift in ")
    assert budget.summary.startswith("For this decision only, consider asking p1")


def test_experience_of_like_scenarios_counts_without_any_reason(site, view):
    asked = {
        "gardener": ["Plant roses in the garden?", "Prune the apple trees?", "Water the lawn?"],
        "admin": ["Upgrade the database?", "Move the servers to the cloud?", "Patch the kernel?"],
    }
    site.record([vote(p, q, "Yes", 0, question=q) for p, theirs in asked.items() for q in theirs])

    def first(question):
        return view(site, "relevant-voices", question=question).voices[0]

    assert first("Plant tulips in the garden?").person == "gardener"
    assert first("Migrate the database to a new server?").person == "admin"
    assert "similar scenario" in first("Plant tulips in the garden?").why
    assert (
        "Nothing in the team's record" in view(site, "relevant-voices", question="Xyzzy?").summary
    )


def test_the_long_inactive_rank_lower_counted_from_the_teams_latest_choice(sqlite_site, view):
    sqlite_site.record(
        rows_of("away", THRIFTY, "a", decided_at="2001-01-01")
        + rows_of("away", [""], "undated", decided_at=None)
        + rows_of("here", THRIFTY[:6], "b", decided_at="2003-01-01")
        + rows_of("wary", CAUTIOUS, "c", decided_at="2003-01-01")
    )

    here, away, *_ = view(sqlite_site, "relevant-voices", question=BUDGET).voices

    assert (here.person, away.person) == ("here", "away")
    assert "24 months before" in away.why
    assert "months" not in here.why


def test_the_list_holds_a_counterweight_where_there_is_one(sqlite_site, view):
    def reasoned(row):
        thrifty = int(row["person"][1:]) % 2 == 0
        return row | {"rationale": THRIFTY[int(row["scenario"][1:]) % 12] * thrifty}

    sqlite_site.record([reasoned(row) for row in two_camps(10, 24)])
    sqlite_site.record([reasoned(row) for row in coin_flips(10, 24)], team="random")

    found = view(sqlite_site, "relevant-voices", question=BUDGET, limit=3)

    assert [(int(v.person[1:]) % 2, v.counterweight) for v in found.voices] == [
        (0, False),
        (0, False),
        (1, True),
    ]
    unopposed = view(sqlite_site, "relevant-voices", "random", question=BUDGET)
    assert not any(voice.counterweight for voice in unopposed.voices)


def test_a_disputed_signal_is_no_ground_and_nothing_is_kept(site, view):
    site.record(rows_of("frugal", THRIFTY) + rows_of("wary", CAUTIOUS))
    assert view(site, "relevant-voices", question=f"{BUDGET} Zanzibar").voices[0].signal == "thrift"
    assert "Zanzibar" not in site.dump()

    site.operator.call(DISPUTE_SIGNAL, person="frugal", signal="thrift")

    assert "thrift" not in {v.signal for v in view(site, "relevant-voices", question=BUDGET).voices}
