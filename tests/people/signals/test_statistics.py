import itertools
import math
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.expectation import Teammates
from sync_hermes.people.signals.measurement import measure
from sync_hermes.people.signals.models import Quote, Reason, ScenarioInfo, TeamHistory
from sync_hermes.people.signals.statistics import (
    chance_of_any_as_rare,
    chances_of_at_least,
    estimate_lean,
    wilson_interval,
)
from sync_hermes.people.signals.text import reference_shares

chances = st.lists(st.floats(0.001, 0.999), min_size=1, max_size=8)


@given(chances, st.integers(0, 8))
def test_the_tail_equals_a_count_of_all_outcomes(each, count):
    counted = sum(
        math.prod(p if happened else 1 - p for p, happened in zip(each, outcome, strict=True))
        for outcome in itertools.product([0, 1], repeat=len(each))
        if sum(outcome) >= count
    )

    tails = chances_of_at_least(np.array(each)[:, None])

    assert tails[count : count + 1].sum() == pytest.approx(counted)


@given(st.lists(st.lists(st.floats(0, 1), min_size=3, max_size=3), min_size=1, max_size=3))
def test_over_all_outcomes_no_signal_is_called_rare_more_often_than_the_level(rows):
    each = np.array(rows)
    outcomes = (np.reshape(one, each.shape) for one in itertools.product([0, 1], repeat=each.size))

    called = sum(
        np.where(outcome, each, 1 - each).prod()
        for outcome in outcomes
        if chance_of_any_as_rare(outcome.sum(axis=0), each, 1).min() < 0.2
    )

    assert called <= 0.2


def test_a_signal_that_cannot_show_takes_none_of_the_level():
    each = np.array([[0.25] + [0] * 11] * 3)

    assert chance_of_any_as_rare(np.array([3] + [0] * 11), each, 3)[0] == pytest.approx(1 / 64)


def test_the_interval_holds_the_true_lean_when_old_reasons_weigh_little():
    """Each column is a person, whose lean is drawn from the prior."""
    random = np.random.default_rng(7)
    true = random.normal(size=2_000)
    expected = np.full((60, len(true)), 0.2)
    shown = random.random(expected.shape) < 1 / (1 + 4 * np.exp(-true))

    lean = estimate_lean(shown * 1.0, expected, np.exp2(-np.arange(60) / 10))

    assert np.mean((lean.low <= np.tanh(true / 2)) & (np.tanh(true / 2) <= lean.high)) >= 0.95


@given(st.lists(st.tuples(st.booleans(), st.floats(0.001, 0.999)), min_size=1, max_size=60))
def test_the_score_is_the_peak_of_the_posterior(observations):
    shown, expected = np.array(observations, dtype=float).T[:, :, None]
    grid = np.linspace(-12, 12, 9601)
    density = (shown * grid - np.log(1 - expected + expected * np.exp(grid))).sum(0) - grid**2 / 2

    lean = estimate_lean(shown, expected, np.ones(len(shown)))

    assert lean.score[0] == pytest.approx(np.tanh(grid[density.argmax()] / 2), abs=0.002)


def test_wilsons_interval_matches_its_published_value():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_people_who_differ_only_by_topic_and_length_get_no_traits():
    """Each scenario draws its own signals. Half the people always say three things, half one."""
    random = np.random.default_rng(7)
    reasons = []
    for number in range(120):
        scenario_info = ScenarioInfo(number, 1, "", "", None, {})
        day = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(number)
        topic = random.dirichlet(np.full(len(NAMES), 0.5))
        for person in random.choice(60, size=12, replace=False):
            said = random.choice(NAMES, size=3 if person % 2 else 1, replace=False, p=topic)
            quotes = dict.fromkeys(map(str, said), Quote("x" * (number + 1), 1))
            reasons.append(Reason(int(person), scenario_info, "", quotes, len(reasons), day, True))
    teams = {1: Teammates(TeamHistory({}, reasons, {}), reference_shares())}

    people = [measure([r for r in reasons if r.person_id == p], [], teams) for p in range(60)]

    assert sum(any(one.established for one in person.signals) for person in people) <= 3
    assert sum(bool(person.shifts) for person in people) <= 6  # The level, 5%, expects three.
