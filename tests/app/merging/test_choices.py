"""After a merge, everything is as if the choices had been recorded under one handle."""

import random

import pytest

from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.evaluation import GET_AGENT_LIFT
from sync_hermes.api.merging import PREVIEW_MERGE
from sync_hermes.api.profiles import DISPUTE_SIGNAL, LIST_CORRECTIONS, WITHDRAW_QUOTE
from sync_hermes.api.team_views import GET_FAULT_LINES, GET_TEAM_ALIGNMENT, GET_VOICE_EQUITY
from sync_hermes.core.errors import Unavailable
from sync_hermes.people.forecasts.learner import ForecastLearner
from tests.support.samples import CAUTIOUS, THRIFTY, row, rows_of
from tests.support.voting import evaluated, predicted, two_camps, vote

SIDES = ("Take the safer route with less risk", "Take the cheaper route and save money")
VIEWS = (GET_TEAM_ALIGNMENT, GET_VOICE_EQUITY, GET_FAULT_LINES)


def history(people, seed):
    draw, rows = random.Random(seed), []
    pairs = [(person, scenario) for person in people for scenario in range(8)]
    for hour, (person, scenario) in enumerate(draw.sample(pairs, len(pairs) * 3 // 4)):
        options = SIDES if scenario % 2 else ("Yes", "No")
        columns = {
            "options": options,
            "rationale": draw.choice(CAUTIOUS if person in ("old", "new") else THRIFTY + CAUTIOUS),
            "first_choice": draw.choice(options),
            "moved_by": draw.sample(["Old", "@old", "new", "p1", "p2"], draw.randrange(3)),
        }
        rows.append(vote(person, f"s{scenario}", draw.choice(options), hour, **columns))
    return rows


def under_one_handle(rows):
    def renamed(name):
        return "new" if name.lower().lstrip("@") == "old" else name

    return [
        one | {"person": renamed(one["person"]), "moved_by": [*map(renamed, one["moved_by"])]}
        for one in rows
    ]


def derived(site, teams, people):
    site.service.jobs.run_due()
    unanswered = [row(one, "next", "", question="Which?", options=SIDES) for one in people]
    asked = [one | {"decided_at": "2025-06-01"} for one in unanswered]
    profiles = [site.profile(one).model_dump(exclude={"read_id"}) for one in people]
    return {
        "profiles": profiles,
        "lift": site.operator.call(GET_AGENT_LIFT, person="new"),
        "views": [site.operator.call(view, team=team) for team in teams for view in VIEWS],
        "forecasts": [predicted(site, asked, team) for team in teams],
        "evaluations": [evaluated(site, team) for team in teams],
    }


def standing(site, person="new"):
    listed = site.operator.call(LIST_CHOICES, person=person).choices
    return {one.scenario: (one.choice, one.moved_by) for one in listed}


def test_all_that_is_derived_equals_that_of_an_import_under_one_handle(site, merge):
    teams = {
        "both": history(["old", "new", "p1", "p2", "p3", "p4"], 1),
        "only-old": history(["old", "p1", "p2"], 2),
        "only-new": history(["new", "p2", "p3"], 3),
    }
    people, twin = ["new", "p1", "p2", "p3", "p4"], site.beside(tenant="twin")
    for team, rows in teams.items():
        site.record(rows, team)
        twin.record(under_one_handle(rows), team)
    site.operator.call(DISPUTE_SIGNAL, person="old", signal="caution")
    twin.operator.call(DISPUTE_SIGNAL, person="new", signal="caution")
    before = derived(site, teams, people)  # So that there are views and snapshots to go stale.

    merged = merge(site)

    after, expected = derived(site, teams, people), derived(twin, teams, people)
    for part in expected:
        assert before[part] != after[part] == expected[part], part
    assert min(merged.moved, merged.dropped, merged.citations) > 0
    for team, rows in teams.items():
        again = site.record(rows, team)
        assert (again.added, again.updated) == (0, 0)
        assert again.people == twin.record(under_one_handle(rows), team).people


def test_a_large_teams_forecasts_are_fitted_again_at_once(sqlite_site, merge):
    rows = [one | {"moved_by": []} for one in two_camps(people=21, scenarios=18)]
    for one in rows:
        one["person"] = {"p0": "new", "p1": "old"}.get(one["person"], one["person"])
    twin, asked = sqlite_site.beside(tenant="twin"), [vote("p4", "next", "", 999)]
    sqlite_site.record(rows)
    twin.record(under_one_handle(rows))

    merge(sqlite_site)

    assert predicted(sqlite_site, asked) == predicted(twin, asked)
    [(fitted,), (expected,)] = sqlite_site.sql("SELECT fit FROM forecast_fits")
    assert fitted == expected is not None


MARCH, APRIL = {"decided_at": "2025-03-01"}, {"decided_at": "2025-04-01"}


@pytest.mark.parametrize(
    "inputs",
    [
        [[row("old", choice="A", **APRIL), row("new", choice="B", **MARCH)]],
        [[row("new", choice="A", **MARCH), row("old", choice="B", **MARCH)]],
        [[row("old", choice="A"), row("new", choice="B")]],
        [[row("old", choice="A"), row("new", choice="A", **MARCH)]],
        [[row("new", choice="A", **APRIL)], [row("old", choice="B", **MARCH)]],
        [[row("old", choice="A", **APRIL)], [row("new", choice="B")]],
        [[row("new", choice="A")], [row("old", choice="A", **MARCH)]],
    ],
)
def test_the_choice_stands_that_would_have_stood_in_an_import(sqlite_site, merge, inputs):
    twin = sqlite_site.beside(tenant="twin")
    for rows in inputs:
        sqlite_site.record(rows)
        twin.record([one | {"person": "new"} for one in rows])

    assert merge(sqlite_site).dropped == 1

    [one], [due] = (
        s.operator.call(LIST_CHOICES, person="new").choices for s in (sqlite_site, twin)
    )
    assert (one.choice, one.dated) == (due.choice, due.dated)


def test_citations_are_rewritten_and_nobody_cites_themselves(sqlite_site, merge):
    sqlite_site.record([row("old", "a", moved_by="new|mate"), row("new", "b", moved_by="OLD")])
    sqlite_site.record([row("mate", "c", moved_by="old|new|@old")], team="elsewhere")
    stranger = sqlite_site.beside(tenant="other")
    stranger.record([row("mate", "c", moved_by="old")])

    assert merge(sqlite_site).citations == 3

    assert standing(sqlite_site) == {"a": ("Yes", ["mate"]), "b": ("Yes", [])}
    assert standing(sqlite_site, "mate") == {"c": ("Yes", ["new"])}
    assert standing(stranger, "mate") == {"c": ("Yes", ["old"])}


def test_a_withdrawn_quote_stays_withdrawn_wherever_it_was_repeated(site, merge):
    site.record(rows_of("old", CAUTIOUS[:3]))
    site.record([row("new", "s0", "No", rationale=CAUTIOUS[0], decided_at="2025-12-01")])
    site.record(rows_of("new", CAUTIOUS[1:2]), team="elsewhere")
    for quote in CAUTIOUS[:2]:
        site.operator.call(WITHDRAW_QUOTE, person="old", quote=quote)

    merge(site)

    quoted = {one.quote for signal in site.profile("new").signals for one in signal.evidence}
    assert quoted == {CAUTIOUS[2]}
    assert site.operator.call(LIST_CORRECTIONS, person="new").total == 2


def but_for_the_log(site):
    return site.dump(but=("audit_log", "audit_head")).splitlines()


def test_a_preview_tells_what_would_be_dropped_and_changes_nothing(site, merge):
    site.record([row("old", rationale="Mine.", **MARCH), row("new", **APRIL), row("old", "s2")])
    before = but_for_the_log(site)

    foreseen = site.operator.call(PREVIEW_MERGE, old="old", into="new")

    assert but_for_the_log(site) == before
    [dropped] = foreseen.dropped_choices
    assert (dropped.person, dropped.scenario, dropped.rationale) == ("old", "s1", "Mine.")
    assert (foreseen.moved, foreseen.dropped) == (1, 1)
    assert merge(site) == foreseen


def test_a_merge_that_fails_at_its_end_changes_nothing(site, merge, monkeypatch):
    def fail(*_):
        raise Unavailable("No model.")

    site.record([row("old"), row("new")])
    before = but_for_the_log(site)
    monkeypatch.setattr(ForecastLearner, "learn", fail)

    with pytest.raises(Unavailable):
        merge(site)

    assert but_for_the_log(site) == before
