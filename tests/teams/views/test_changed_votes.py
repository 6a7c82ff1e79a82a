"""Changed votes count only once enough people have changed theirs, so none is revealed."""

import pytest

from sync_hermes.api.pending_choices import ACCEPT_CHOICES, LIST_PENDING_CHOICES
from sync_hermes.api.team_views import GET_TEAM_ALIGNMENT
from tests.support.members import delete, member, pairs, totals, voted_by_each, write
from tests.support.voting import two_camps, vote

ROWS = two_camps(8, 12)
LATER = 9_000


def flipped(rows, person, scenarios):
    return [
        row | {"choice": "No" if row["choice"] == "Yes" else "Yes", "decided_at": None}
        for row in rows
        if row["person"] == person and row["scenario"] in scenarios
    ]


@pytest.mark.parametrize("imported", [True, False], ids=["imported", "own votes"])
def test_a_quorum_of_changes_on_a_scenario_moves_its_totals_and_no_pair(site, imported):
    site.record(ROWS) if imported else voted_by_each(site, ROWS)
    clients = {person: member(site, person) for person in ("p0", "p2", "p4")}
    me = clients["p0"]
    totals_before, pairs_before = totals(me), pairs(me)

    for person, client in clients.items():
        assert totals(me) == totals_before
        write(client, flipped(ROWS, person, {"s1"}))

    assert totals(me) == totals(site.operator) != totals_before
    assert pairs(me) == pairs_before != pairs(site.operator)


def test_changes_count_in_pairs_once_they_are_on_enough_divided_scenarios(sqlite_site):
    clients = voted_by_each(sqlite_site, ROWS)
    before = pairs(clients["p0"])

    for person in ("p0", "p1", "p2"):
        write(clients[person], flipped(ROWS, person, {f"s{n}" for n in range(8)}))

    assert pairs(clients["p0"]) == pairs(sqlite_site.operator) != before


def test_an_uploader_cannot_read_changed_votes_from_pairs(sqlite_site):
    lead = member(sqlite_site, "p0", "admin")
    write(lead, ROWS)
    before = pairs(lead)
    clients = {person: member(sqlite_site, person) for person in ("p1", "p2", "p3")}
    for client in clients.values():
        client.call(ACCEPT_CHOICES, ids=[o.id for o in client.call(LIST_PENDING_CHOICES).choices])

    for person, client in clients.items():
        write(client, flipped(ROWS, person, {f"s{n}" for n in range(8)}))

    assert totals(lead) == totals(sqlite_site.operator)
    assert pairs(lead) == before


@pytest.mark.parametrize(("old", "new"), [("Yes", "No"), ("Lease", "Buy")])
def test_three_who_all_change_to_an_unstated_option_still_agree(sqlite_site, old, new):
    rows = [vote(f"p{p}", f"s{n}", old, n, options="") for p in range(3) for n in range(6)]
    clients = voted_by_each(sqlite_site, rows)
    assert set(pairs(clients["p0"]).values()) == {(6, 6)}

    for person, client in clients.items():
        write(client, [vote(person, f"s{n}", new, LATER, options="") for n in range(6)])

    assert set(pairs(clients["p0"]).values()) == {(6, 6)}
    assert totals(clients["p0"]) == {f"s{n}": {new: 3} for n in range(6)}


def test_a_lone_change_from_a_plain_reply_moves_no_view(sqlite_site):
    rows = [vote(f"p{p}", "s0", "Yes" if p else "No", p, options="") for p in range(3)]
    me = voted_by_each(sqlite_site, rows)["p0"]
    assert totals(me) == {"s0": {"Yes": 2, "No": 1}}

    write(me, [vote("p0", "s0", "Yes", LATER, options="")])

    assert totals(me) == {"s0": {"Yes": 2, "No": 1}}


def test_deleted_words_are_in_no_pair(sqlite_site):
    written = [vote(f"p{n}", "where", f"Zanzibar {n}", n, options="") for n in range(8)]
    sqlite_site.record(ROWS + written)
    me = member(sqlite_site, "p0")

    delete(me, "where")

    assert pairs(me) == pairs(sqlite_site.operator)
    assert me.call(GET_TEAM_ALIGNMENT, team="crew").most_like_you[0].shared == 12
    assert "Zanzibar 0" not in sqlite_site.dump()
