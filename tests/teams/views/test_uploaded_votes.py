"""Votes that an admin uploads for others, as those people join, accept them or decline them."""

import pytest

from sync_hermes.api.merging import MERGE_PEOPLE
from sync_hermes.api.pending_choices import ACCEPT_CHOICES, DECLINE_CHOICES, LIST_PENDING_CHOICES
from sync_hermes.api.team_views import GET_TEAM_ALIGNMENT
from tests.support.console import Visitor
from tests.support.members import member, pairs, totals, views, write
from tests.support.voting import two_camps, vote

SHEET = two_camps(8, 12)


def settle(client, operation, scenarios=None):
    shown = client.call(LIST_PENDING_CHOICES).choices
    client.call(operation, ids=[o.id for o in shown if not scenarios or o.scenario in scenarios])


def pairs_of(client, person):
    return {pair: counts for pair, counts in pairs(client).items() if person in pair}


@pytest.mark.parametrize("declined", [None, ["s3"]], ids=["all", "one"])
@pytest.mark.parametrize("has_a_key", [True, False], ids=["has a key", "signs in later"])
def test_a_declined_row_counts_nowhere_and_the_accepted_ones_count(site, has_a_key, declined):
    lead, reader = member(site, "p0", "admin"), member(site, "reader")
    if has_a_key:
        member(site, "p1")
    write(lead, SHEET)
    Visitor.signed_in(site, "p1")
    me = member(site, "p1")

    if declined:
        settle(me, ACCEPT_CHOICES, {row["scenario"] for row in SHEET} - set(declined))
    settle(me, DECLINE_CHOICES)

    assert totals(reader) == totals(site.operator)
    assert sum(totals(reader)["s3"].values()) == 7
    assert pairs(reader) == pairs(site.operator)
    assert len(pairs_of(reader, "p1")) == (7 if declined else 0)


@pytest.mark.parametrize("has_a_key", [True, False], ids=["has a key", "gets one later"])
def test_accepting_moves_no_total_and_brings_a_persons_pairs_all_at_once(sqlite_site, has_a_key):
    site = sqlite_site
    lead, reader = member(site, "p0", "admin"), member(site, "reader")
    if has_a_key:
        member(site, "p1")
    write(lead, SHEET)
    before = totals(reader)
    me = member(site, "p1")

    for one in me.call(LIST_PENDING_CHOICES).choices:
        assert totals(reader) == before
        assert "'p1'" not in str(views(reader))
        assert pairs_of(me, "p1") == {}
        me.call(ACCEPT_CHOICES, ids=[one.id])

    assert totals(reader) == before == totals(site.operator)
    assert pairs(reader) == pairs(me) == pairs(site.operator)
    assert reader.call(GET_TEAM_ALIGNMENT, team="crew").people == 8


def test_the_last_to_accept_is_published_in_a_team_where_all_have_keys(sqlite_site):
    lead = member(sqlite_site, "lead", "admin")
    clients = [member(sqlite_site, f"p{n}") for n in range(8)]
    write(lead, SHEET)

    for client in clients:
        settle(client, ACCEPT_CHOICES)
        views(client)

    assert pairs(clients[0]) == pairs(sqlite_site.operator)
    assert totals(clients[0]) == totals(sqlite_site.operator)


def test_accepting_one_row_beside_unanimous_ones_gives_no_pair(sqlite_site):
    known = [vote(f"p{p}", f"known{n}", "Yes", n) for p in range(8) for n in range(4)]
    lead, me = member(sqlite_site, "p0", "admin"), member(sqlite_site, "p1")
    write(lead, SHEET + known)

    settle(me, ACCEPT_CHOICES, {"s3", *(row["scenario"] for row in known)})
    settle(me, DECLINE_CHOICES)

    assert pairs_of(me, "p1") == {}
    assert totals(me) == totals(sqlite_site.operator)


def test_a_persons_own_vote_takes_the_uploaded_row_out_of_the_totals(sqlite_site):
    lead, me = member(sqlite_site, "p0", "admin"), member(sqlite_site, "p1")
    write(lead, SHEET)
    assert sum(totals(me)["s3"].values()) == 8

    write(me, [vote("p1", "s3", "Yes", 9_000)])

    assert sum(totals(me)["s3"].values()) == 7


def test_merging_an_uploaded_person_and_declining_one_row_gives_no_pair(sqlite_site):
    lead, me = member(sqlite_site, "p0", "admin"), member(sqlite_site, "me")
    write(lead, SHEET)
    assert len(pairs_of(me, "p1")) == 7

    sqlite_site.operator.call(MERGE_PEOPLE, old="p1", into="me")
    settle(me, DECLINE_CHOICES, {"s3"})
    settle(me, ACCEPT_CHOICES)

    assert pairs_of(me, "me") == {}
    assert totals(me) == totals(sqlite_site.operator)
