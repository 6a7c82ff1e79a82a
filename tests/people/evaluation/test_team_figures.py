import math
from datetime import UTC, datetime

import pytest

from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES
from sync_hermes.api.evaluation import DELETE_CONTEXT, EVALUATE_TEAM, SET_CONTEXT
from sync_hermes.api.profiles import SUBMIT_FEEDBACK
from sync_hermes.people.evaluation import replay, team_figures
from tests.support.voting import evaluated, habits, vote


def asked(site):
    return site.operator.call(EVALUATE_TEAM, team="crew")


def forbid_computing(monkeypatch):
    monkeypatch.setattr(team_figures, "load_scored", lambda *_: pytest.fail("computed again"))


def test_the_curves_match_a_recount_and_no_part_is_small(sqlite_site, snapshots):
    rows = habits(5, 13)
    sqlite_site.record(rows[::-1])

    report = evaluated(sqlite_site)

    odds = [one["B"] for one in snapshots(sqlite_site)]
    given = [p[row["choice"] == "No"] for p, row in zip(odds, rows, strict=True)]
    hits = [(mine == max(p)) / p.count(max(p)) for mine, p in zip(given, odds, strict=True)]
    assert report.conditions["B"].log_loss == pytest.approx(
        -sum(map(math.log, given)) / 65, abs=1e-4
    )
    assert [(point.n, point.until) for point in report.trend] == [
        (n, datetime(2025, 1, day, 23, 59, 59, tzinfo=UTC))
        for n, day in ((20, 1), (20, 2), (25, 3))
    ]
    assert [point.accuracy["B"] for point in report.trend] == pytest.approx(
        [sum(part) / len(part) for part in (hits[:20], hits[20:40], hits[40:])]
    )
    assert report.trend[0].accuracy.keys() == {"base", "B", "D"}
    assert (report.calibration["A"], len(report.calibration["B"]) > 1) == ([], True)
    by_confidence = sorted(zip(map(max, odds), hits, strict=True))
    for one in report.calibration["B"]:
        inside, by_confidence = by_confidence[: one.n], by_confidence[one.n :]
        means = [sum(column) / one.n for column in zip(*inside, strict=True)]
        assert one.n >= 20
        assert [one.confidence, one.accuracy] == pytest.approx(means, abs=1e-4)
    assert by_confidence == []


def test_no_choice_can_be_had_by_subtracting_the_periods_from_the_total(sqlite_site):
    rows = habits(3, 20)
    sqlite_site.record(rows[:19])
    few = evaluated(sqlite_site)
    assert (few.trend, few.calibration["B"]) == ([], [])
    for person in ("p0", "p1", "p2"):
        sqlite_site.operator.call(SET_CONTEXT, person=person, text="I like to say yes.")
    sqlite_site.record(rows[19:])

    report = evaluated(sqlite_site)

    assert report.conditions["A"].n == 41
    assert ["A" in point.accuracy for point in report.trend] == [False, False, True]


def test_what_is_kept_follows_every_change_on_every_replica(site, monkeypatch):
    site.record(habits(3, 8))
    replica, call = site.beside(), site.operator.call
    changes = [
        lambda: site.record([vote("p0", "late", "Yes", 99)]),
        lambda: site.record([vote("p0", "late", "No", 99)]),
        lambda: call(SET_CONTEXT, person="p1", text="I say no.", past=True),
        lambda: call(DELETE_CONTEXT, person="p1"),
        lambda: call(DELETE_CHOICE, id=call(LIST_CHOICES, person="p2").choices[0].id),
    ]
    before = evaluated(replica)
    for change in changes:
        change()
        assert site.sql("SELECT * FROM kept_figures") == []
        assert asked(replica).pending
        after = evaluated(replica)
        site.sql("DELETE FROM kept_figures")
        assert before != after == asked(site)
        before = after

    forbid_computing(monkeypatch)
    read = site.profile("p0").read_id
    site.agent("p0").call(SUBMIT_FEEDBACK, read_id=read, useful=True)
    assert (asked(replica).conditions, asked(replica).feedback.up) == (before.conditions, 1)


def test_figures_computed_while_a_context_is_deleted_are_not_kept(site, monkeypatch):
    site.record(habits(2, 3))
    site.operator.call(SET_CONTEXT, person="p1", text="I say no.", past=True)
    trend_of = team_figures.trend_of

    def meanwhile(scored):
        site.operator.call(DELETE_CONTEXT, person="p1")
        return trend_of(scored)

    with monkeypatch.context() as patched:
        patched.setattr(team_figures, "trend_of", meanwhile)
        assert evaluated(site).conditions["A"].n == 3

    assert site.sql("SELECT * FROM kept_figures") == []
    assert evaluated(site).conditions["A"].n == 0


def test_a_large_teams_replay_leaves_its_figures_ready(sqlite_site, monkeypatch):
    monkeypatch.setattr(replay, "_LARGE_TEAM", 6)
    sqlite_site.record(habits(2, 3))
    sqlite_site.service.jobs.run_due()

    forbid_computing(monkeypatch)

    assert asked(sqlite_site).conditions["B"].n == 6
