"""Nothing that a member writes can reveal a colleague's vote. Each test covers one method."""

import pytest

from sync_hermes.api.access import REMOVE_MEMBER
from sync_hermes.api.evaluation import EVALUATE_TEAM, GET_AGENT_LIFT
from sync_hermes.api.forecasts import GET_FORECAST
from sync_hermes.api.merging import MERGE_PEOPLE
from sync_hermes.api.pending_choices import ACCEPT_CHOICES, LIST_PENDING_CHOICES
from sync_hermes.api.personal_data import ERASE_PERSON, EXPORT_PERSON
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.api.team_views import GET_FAULT_LINES, GET_TEAM_ALIGNMENT
from sync_hermes.core.errors import Invalid
from tests.support.members import delete, member, pairs, views, voted_by_each, write
from tests.support.samples import THRIFTY
from tests.support.voting import coin_flips, two_camps, vote

LATER = 9_000


def other_than(rows, person, scenario):
    [row] = (one for one in rows if (one["person"], one["scenario"]) == (person, scenario))
    return vote(person, scenario, "No" if row["choice"] == "Yes" else "Yes", LATER)


ROWS = [row for row in two_camps(8, 12) if (row["person"], row["scenario"]) != ("p0", "s0")]
WRITES = {
    "a changed vote": lambda me: write(me, [other_than(ROWS, "p0", "s1")]),
    "a late vote": lambda me: write(me, [vote("p0", "s0", "Yes", LATER)]),
    "a deleted vote": lambda me: delete(me, "s1"),
    "a made-up person": lambda me: write(me, [vote("x", f"s{n}", "Yes", LATER) for n in range(5)]),
    "a new category": lambda me: write(
        me, [other_than(ROWS, "p0", f"s{n}") | {"category": "picked"} for n in range(1, 6)]
    ),
}


@pytest.mark.parametrize("imported", [True, False], ids=["imported", "own votes"])
@pytest.mark.parametrize("name", WRITES)
def test_an_admins_write_moves_no_view(sqlite_site, name, imported):
    sqlite_site.record(ROWS) if imported else voted_by_each(sqlite_site, ROWS)
    me = member(sqlite_site, "p0", "admin")
    before = views(me)
    assert before[0].pairs == 28

    WRITES[name](me)

    assert views(me) == before


@pytest.mark.parametrize("name", ["a changed vote", "a late vote", "a deleted vote"])
def test_nor_does_it_show_once_others_have_voted_on_or_the_operator_has_imported(site, name):
    site.record(ROWS)
    me = member(site, "p0")
    own = {pair: counts for pair, counts in pairs(me).items() if "p0" in pair}
    others = [row | {"scenario": f"new-{row['scenario']}"} for row in ROWS if row["person"] != "p0"]

    WRITES[name](me)
    voted_by_each(site, others)
    site.record([vote("p1", "other", "Yes", LATER)])

    after = pairs(me)
    assert after[frozenset(("p1", "p2"))][0] == 24
    assert {pair: after[pair] for pair in own} == own


def test_merging_a_made_up_person_into_oneself_moves_no_pair(sqlite_site):
    sqlite_site.record(ROWS)
    me = member(sqlite_site, "p0", "admin")
    before = pairs(me)

    write(me, [vote("x", "s0", "Yes", LATER)])
    me.call(MERGE_PEOPLE, old="x", into="p0")

    assert pairs(me) == before


def test_adding_options_that_regroup_the_sides_moves_no_pair(sqlite_site):
    rated = [vote(f"p{n}", "rated", str(4 + n % 2), n, options="4|5") for n in range(8)]
    sqlite_site.record(ROWS + rated)
    me = member(sqlite_site, "p0", "admin")
    before = pairs(me)

    write(me, [rated[0] | {"options": "1|2|3|4|5"}])

    assert pairs(me) == before != pairs(sqlite_site.operator)


def test_padding_with_unanimous_scenarios_gives_no_pair(sqlite_site):
    known = [vote(f"p{p}", f"known{n}", "Yes", n) for p in range(8) for n in range(4)]
    theirs = [row for row in ROWS if row["person"] != "p0"]
    me = voted_by_each(sqlite_site, [*known, *theirs, vote("p0", "s0", "Yes", 9)])["p0"]

    assert len(pairs(me)) == 21
    assert not any("p0" in pair for pair in pairs(me))


def test_padding_with_scenarios_of_ones_own_making_lifts_no_pair_over_the_threshold(sqlite_site):
    sqlite_site.record([vote("p1", "secret", "Yes", 0), vote("p2", "secret", "No", 1)])
    me = member(sqlite_site, "p0", "admin")

    write(me, [vote(person, f"pad{n}", "Yes", n) for person in ("p1", "p2") for n in range(4)])

    assert pairs(me) == {}


def test_made_up_people_do_not_bring_a_lone_vote_into_view(sqlite_site):
    sqlite_site.record([vote("p1", "secret", "No", 0)])
    me = member(sqlite_site, "p0", "admin")

    write(me, [vote(f"x{n}", "secret", "Yes", 1) for n in range(4)])

    view = me.call(GET_FAULT_LINES, team="crew")
    assert view.fault_lines == view.common_ground == []
    assert me.call(GET_FORECAST, scenario="secret").other_votes == 0


def test_totals_move_by_several_votes_at_a_time_even_after_removals(sqlite_site):
    clients = voted_by_each(sqlite_site, two_camps(12, 1))
    for gone in range(8, 12):
        sqlite_site.operator.call(REMOVE_MEMBER, team="crew", person=f"p{gone}")
    seen = set()

    for n in range(8):
        write(clients[f"p{n}"], [vote(f"p{n}", "secret", "Yes" if n % 2 else "No", LATER)])
        lines = clients["p0"].call(GET_FAULT_LINES, team="crew").fault_lines
        seen |= {sum(one.counts.values()) for one in lines if one.scenario == "secret"}

    assert seen == {4, 8}


def test_a_large_team_that_votes_for_itself_lists_few_pairs_that_could_be_chance(sqlite_site):
    me = voted_by_each(sqlite_site, coin_flips(14, 16))["p0"]

    view = me.call(GET_TEAM_ALIGNMENT, team="crew", limit=200)

    lists = (view.most_aligned, view.most_divergent, view.most_like_you)
    assert [sum(not pair.beyond_chance for pair in one) for one in lists] == [3, 3, 3]
    for pair in view.most_like_you:
        sqlite_site.operator.call(REMOVE_MEMBER, team="crew", person=pair.people[1])
    assert me.call(GET_TEAM_ALIGNMENT, team="crew").most_like_you == []


def test_copying_a_colleague_does_not_draw_a_forecast_to_their_vote(sqlite_site):
    """Two teams have the same totals, but p1 and p2 have swapped votes on the secret scenario."""
    history = [row for row in coin_flips(8, 10) if row["person"] != "p0"]
    pulls = []
    for team, yes in (("one", {1, 3, 4}), ("other", {2, 3, 4})):
        secret = [vote(f"p{n}", "secret", "Yes" if n in yes else "No", 900) for n in range(1, 8)]
        sqlite_site.record(history + secret, team=team)
        me = member(sqlite_site, "p0", team=team)
        told = []
        for copied in ("p1", "p2"):
            theirs = [row for row in history if row["person"] == copied]
            write(me, [row | {"person": "p0", "decided_at": None} for row in theirs], team)
            told.append(me.call(GET_FORECAST, team=team, scenario="secret").probabilities["Yes"])
        pulls.append(told[0] - told[1])

    assert pulls[0] == pytest.approx(pulls[1], abs=0.03)


def test_a_forecast_leaves_out_no_vote_that_the_totals_would_then_show(sqlite_site):
    sqlite_site.record([vote(f"p{n}", "secret", "Yes" if n % 2 else "No", n) for n in range(1, 7)])

    assert member(sqlite_site, "p0").call(GET_FORECAST, scenario="secret").other_votes == 6


@pytest.mark.parametrize("operation", [GET_AGENT_LIFT, EVALUATE_TEAM], ids=["lift", "eval"])
def test_a_backdated_vote_does_not_show_how_a_tally_stood(sqlite_site, operation):
    lease = {"options": "Lease|Buy"}
    secret = [vote(f"p{n}", "secret", "Lease", 900 + 2 * n, **lease) for n in (1, 2)]
    sqlite_site.record(coin_flips(3, 20) + secret)
    me, scores = member(sqlite_site, "p0", "admin"), []

    for hour in (901, 903, 905):
        write(me, [vote("p0", "probe", "Lease", hour, **lease)])
        sqlite_site.service.jobs.run_due()
        report = me.call(operation, **({"team": "crew"} if operation is EVALUATE_TEAM else {}))
        scores.append(report.conditions)

    assert scores[0]["base"].log_loss
    assert scores[0] == scores[1] == scores[2]


def test_an_export_does_not_list_the_answers_given_before_ones_own(sqlite_site):
    written = [vote(f"p{n}", "secret", f"Zanzibar {n}", n, options="") for n in (1, 2)]
    sqlite_site.record([*written, vote("p0", "secret", "Home", 3, options="")])
    sqlite_site.service.jobs.run_due()

    assert "Zanzibar" not in member(sqlite_site, "p0").call(EXPORT_PERSON).model_dump_json()


def test_a_profile_does_not_move_with_one_colleagues_vote_or_reason(sqlite_site):
    me, colleague, _ = (member(sqlite_site, f"p{n}") for n in range(3))
    offered = {"options": "Take the cheapest offer|Try something new and experiment"}
    own = vote("p0", "secret", "Take the cheapest offer", 0, rationale=THRIFTY[0], **offered)
    write(me, [own])
    before = me.call(GET_PROFILE).signals

    write(colleague, [own | {"person": "p1", "rationale": THRIFTY[1]}])

    assert any(one.offered for one in before)
    assert me.call(GET_PROFILE).signals == before


def test_a_small_team_has_exact_views_once_it_has_voted_and_is_told_as_of_when(site):
    clients = [member(site, f"p{n}") for n in range(5)]
    rows = two_camps(5, 8)
    write(clients[1], [row for row in rows if row["person"] == "p1"])
    assert "no edition yet" in clients[0].call(GET_TEAM_ALIGNMENT, team="crew").summary

    me = voted_by_each(site, rows)["p0"]

    assert pairs(me) == pairs(site.operator) != {}
    for view in views(me):
        assert f"as of the team's edition of {view.as_of:%Y-%m-%d %H:%M} UTC" in view.summary


def test_an_edition_that_nobody_asks_for_is_made_by_a_later_write(sqlite_site):
    said = [vote(f"p{n}", "s0", "Yes", n, rationale=THRIFTY[n]) for n in range(3)]
    clients = voted_by_each(sqlite_site, said)
    assert not clients["p0"].call(GET_PROFILE).compared_with_teammates

    sqlite_site.clock.advance(3_600)
    write(clients["p1"], [vote("p1", "s1", "Yes", 9)])

    assert clients["p0"].call(GET_PROFILE).compared_with_teammates


def test_an_admins_upload_shows_at_once_and_follows_its_corrections(sqlite_site):
    me, colleague = member(sqlite_site, "p0", "admin"), member(sqlite_site, "reader")

    for rows in (ROWS, [other_than(ROWS, "p1", "s1")]):
        write(me, rows)
        assert pairs(me) == pairs(colleague) == pairs(sqlite_site.operator) != {}


def test_accepting_uploaded_rows_one_by_one_moves_no_view_but_the_uploaders(sqlite_site):
    admin, me = member(sqlite_site, "p0", "admin"), member(sqlite_site, "p1")
    write(admin, ROWS)
    before = views(me)

    for one in me.call(LIST_PENDING_CHOICES).choices[:6]:
        me.call(ACCEPT_CHOICES, ids=[one.id])

    assert views(me) == before
    assert pairs(admin)[frozenset(("p1", "p2"))][0] == 6


def test_the_operator_sees_what_is_current_and_publishes_a_row_by_importing_it(sqlite_site):
    sqlite_site.record(ROWS)
    me, changed = member(sqlite_site, "p0"), other_than(ROWS, "p0", "s1")
    write(me, [changed])
    assert pairs(me) != pairs(sqlite_site.operator)

    sqlite_site.record([changed])

    assert pairs(me) == pairs(sqlite_site.operator)


def test_an_edition_keeps_no_deleted_words_and_no_erased_name(site):
    written = [vote(f"p{n}", "where", "Home" if n % 2 else "Away", n, options="") for n in range(7)]
    written.append(vote("p7", "where", "Zanzibar", 8, options="", rationale="Zanzibar is cheap."))
    clients = voted_by_each(site, ROWS + written)
    assert "Zanzibar" in str(views(clients["p0"]))

    delete(clients["p7"], "where")
    clients["p6"].call(ERASE_PERSON, confirm="p6")

    assert "p6" not in str(views(clients["p0"]))
    assert "Zanzibar" not in str(views(clients["p0"])) + site.dump()


def test_a_member_cannot_pass_off_a_scenario_as_a_question(sqlite_site):
    sqlite_site.record(ROWS)
    me = member(sqlite_site, "p0", "admin")

    with pytest.raises(Invalid, match="kept for questions"):
        write(me, [vote(f"x{n}", "ask-1-0123abcd", "Yes", n) for n in range(3)])

    write(me, [vote("p0", "ask-the-board", "Yes", 0)])


def test_an_imported_scenario_with_a_questions_ref_is_as_secret_as_any(sqlite_site):
    sqlite_site.record(ROWS + [vote(f"p{n}", "ask-1-0123abcd", "Yes", n) for n in range(8)])
    me = member(sqlite_site, "p0")
    before = views(me)

    delete(me, "ask-1-0123abcd")

    assert views(me) == before
