"""Paging, the rate limit and failures, against a local stand-in that has the hub's limits.

Long lists are of split ballots, which are counted without building thousands of profiles.
"""

import httpx2
import pytest

from sync_hermes.api.access import LIST_TEAMS
from sync_hermes.api.snapshot import LIST_SPACES
from sync_hermes.core.errors import Invalid, NotFound, TooLarge, Unavailable
from sync_hermes.core.settings import Settings, SnapshotSettings
from tests.support.snapshot_import import take


def crowd(hub, seconds):
    """A split vote in each of those seconds of one proposal."""
    proposal = hub.propose(type="approval")
    for voter, second in enumerate(seconds):
        hub.vote(proposal, voter, [1, 2], after=second)
    return proposal


@pytest.mark.parametrize(
    "seconds",
    [
        range(1_000),
        [n // 7 for n in range(11_000)],
        [1] * 500 + [2] * 2_500 + [3] * 1_000 + [4],
    ],
    ids=["a full page", "past the skip limit, with ties at each border", "pages of one second"],
)
def test_every_vote_is_met_once(sqlite_site, hub, seconds):
    crowd(hub, seconds)

    total = take(sqlite_site)

    assert (total.skipped, total.notes) == ({"split": len(seconds)}, [])


def test_a_second_with_more_votes_than_the_hub_lists_is_named_and_passed(sqlite_site, hub):
    hub.vote(crowd(hub, [1] * 6_001), 9_999, [1], after=2)

    total = take(sqlite_site)

    assert (total.skipped, total.added) == ({"split": 6_000}, 1)
    assert "only 6,000 votes of one second" in total.notes[0]


def test_a_vote_that_changes_between_pages_hides_no_other(sqlite_site, hub):
    proposal = crowd(hub, range(1_000))
    hub.vote(proposal, 5_000, [1], after=1_000)
    hub.on_request = lambda number: number == 3 and hub.vote(proposal, 0, [2], after=2_000)

    total = take(sqlite_site)

    assert (total.added, total.withdrawn) == (2, 0)


def test_more_proposals_than_one_request_may_name(sqlite_site, hub):
    for _ in range(101):
        hub.vote(hub.propose(), 1, 1)

    assert take(sqlite_site).added == 101


def test_an_interrupted_import_keeps_its_steps_and_carries_on(site, hub, monkeypatch):
    monkeypatch.setattr("sync_hermes.people.snapshot.paging._PAGES_A_STEP", 1)
    secret = hub.propose("Secret", ago=101, privacy="shutter", end=2_000_000_000)
    hub.vote(secret, 1, 1)
    hub.vote(secret | {"privacy": ""}, 2, 1)
    crowd(hub, range(1_500))
    hub.on_request = lambda number: number > 3 and (503, b"", {})

    with pytest.raises(Unavailable, match="keeps failing"):
        take(site)

    assert not site.operator.call(LIST_SPACES).spaces[0].finished
    hub.on_request = lambda _: None
    total = take(site)
    assert (total.votes, total.team_holds.choices) == (1_502 - 999, 1)
    hub.reveal(secret)
    total = take(site)
    assert (total.votes, total.added) == (1, 1)


def test_it_waits_when_the_rate_limit_is_spent_and_is_never_refused(sqlite_site, hub):
    hub.vote(hub.propose(), 1, 1)
    hub.use_up(98)

    assert take(sqlite_site).added == 1
    assert (hub.statuses, len(hub.waits)) == ([200, 200, 200], 1)


def test_a_429_in_the_middle_is_waited_out(sqlite_site, hub):
    crowd(hub, range(1_500))
    hub.on_request = lambda number: number == 3 and hub.use_up(100)

    assert take(sqlite_site).votes == 1_500
    assert (hub.statuses, len(hub.waits)) == ([200, 200, 429, 200, 200], 1)


def test_a_key_lifts_the_limit_and_a_wrong_one_is_named(sqlite_site, hub, monkeypatch):
    hub.use_up(100)
    monkeypatch.setenv("SYNC_SNAPSHOT_KEY", hub.key)

    take(sqlite_site.beside(snapshot=Settings.from_environment().snapshot))

    assert hub.waits == []
    assert hub.key not in sqlite_site.dump()
    with pytest.raises(Invalid, match="SYNC_SNAPSHOT_KEY"):
        take(sqlite_site.beside(snapshot=SnapshotSettings("wrong", hub.api)))


def test_a_passing_failure_of_the_hub_is_tried_again(sqlite_site, hub):
    hub.vote(hub.propose(), 1, 1)
    failed = {"errors": [{"message": "request failed"}], "data": {"votes": None}}
    hub.on_request = {2: (200, failed, {}), 3: (502, b"<html>", {})}.get

    assert take(sqlite_site).added == 1
    assert hub.waits == [2, 4]


def test_a_bad_answer_is_a_clear_error_and_stores_nothing(sqlite_site, hub, monkeypatch):
    monkeypatch.setattr("sync_hermes.people.snapshot.hub._REPLY_BYTES", 1 << 20)
    vote = {"id": "0x1", "voter": "0xA", "choice": 1, "reason": "", "proposal": None}
    unordered = [vote | {"created": 2}, vote | {"created": 1}]
    for answer, cause in [
        ((200, {"errors": [{"message": "No."}], "data": {"votes": []}}, {}), "the query: No."),
        ((200, {"errors": ["No."], "data": {"votes": []}}, {}), "not as its API"),
        ((200, b"<html>", {}), "not as its API"),
        ((200, b"[" * 100_000, {}), "not as its API"),
        ((200, {"data": {"votes": None}}, {}), "not as its API"),
        ((200, {"data": {"votes": [vote]}}, {}), "not as its API"),
        ((200, {"data": {"votes": unordered}}, {}), "not as its API"),
        ((200, b" " * (1 << 20) + b"{}", {}), "over 1 MB"),
        ((307, b"", {"Location": hub.api}), "HTTP 307"),
        ((429, b"", {"Retry-After": 3_600}), "rate limit"),
    ]:
        hub.statuses.clear()
        hub.on_request = {2: answer}.get
        with pytest.raises((Unavailable, TooLarge), match=cause):
            take(sqlite_site)

    assert (sqlite_site.operator.call(LIST_TEAMS).teams, hub.waits) == ([], [])


def test_an_unknown_space_makes_no_team(sqlite_site):
    with pytest.raises(NotFound, match=r"no space 'misspelt\.eth'"):
        take(sqlite_site, "misspelt.eth")

    assert sqlite_site.operator.call(LIST_TEAMS).teams == []


def test_a_stand_in_must_be_on_this_machine(monkeypatch):
    monkeypatch.setenv("SYNC_SNAPSHOT_STAND_IN", "https://hub.example/graphql")

    with pytest.raises(Invalid, match="SYNC_SNAPSHOT_STAND_IN is for tests"):
        Settings.from_environment()


@pytest.mark.parametrize(
    ("fields", "variables", "cause"),
    [
        ("id", {"first": 1_001}, "`first`"),
        ("id", {"skip": 5_001}, "`skip`"),
        ("id", {"where": {"id_in": ["0x1"] * 101}}, "`id_in`"),
        ("id", {"where": {"id_gt": "0x1"}}, "Unknown filter"),
        ("id weight", {}, "Unknown field"),
    ],
)
def test_the_stand_in_refuses_what_the_hub_would(hub, fields, variables, cause):
    query = (
        "query ($where: VoteWhere, $first: Int!, $skip: Int!) "
        f"{{ votes(where: $where, first: $first, skip: $skip) {{ {fields} }} }}"
    )
    sent = {"query": query, "variables": {"where": {}, "first": 1, "skip": 0} | variables}

    reply = httpx2.post(hub.api, json=sent, trust_env=False).json()

    assert cause in reply["errors"][0]["message"]
