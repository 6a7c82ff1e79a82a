"""A later import takes what is new, and loses nothing. Snapshot is a local stand-in."""

from datetime import UTC, datetime, timedelta

import pytest

from sync_hermes.api.choices import DELETE_CHOICE
from sync_hermes.api.snapshot import LIST_SPACES
from sync_hermes.core.errors import Conflict, Invalid
from tests.support.snapshot import DAY, address
from tests.support.snapshot_import import choices_of, take


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days)).date()


def test_only_new_late_and_changed_votes_are_taken(site, hub):
    old, open_ = hub.propose("Old"), hub.propose("Open", ago=5)
    for voter in range(3):
        hub.vote(old, voter, 1)
        hub.vote(open_, voter, 1, after=4 * DAY)
    take(site)
    hub.vote(open_, 0, 2, "I read the audit.", after=4 * DAY + 1)
    hub.vote(open_, 3, 1, after=4 * DAY + 1)
    hub.vote(open_, 4, 1)  # A multisig's vote, signed days before those already imported.
    hub.votes_served = 0

    total = take(site)

    assert (total.votes, total.added, total.updated, total.team_holds.choices) == (3, 2, 1, 8)
    assert hub.votes_served == 5
    assert choices_of(site, 0)[0].rationale == "I read the audit."
    assert take(site).votes == 0
    assert take(site, team="another").added == 8

    site.clock.advance(8 * DAY)
    assert take(site).votes == take(site, team="another").votes == 0
    assert site.sql("SELECT * FROM seen_votes") == []


def test_shielded_votes_are_taken_once_they_are_revealed(site, hub):
    secret = hub.propose("Secret", ago=9, privacy="shutter")
    hub.vote(secret, 1, 2)
    hub.vote(hub.propose("Plain", ago=8), 2, 1)
    assert take(site).skipped == {"shielded": 1}
    site.clock.advance(20 * DAY)
    assert take(site).skipped == {"shielded": 1}

    hub.reveal(secret)
    total = take(site)

    assert (total.votes, total.added, total.skipped) == (1, 1, {})
    assert choices_of(site, 1)[0].choice == "Against"


def test_a_vote_that_is_never_revealed_is_not_waited_for(sqlite_site, hub):
    hub.vote(hub.propose(ago=41, privacy="shutter"), 1, 1)

    assert take(sqlite_site).skipped == {"unrevealed": 1}
    assert (take(sqlite_site).votes, hub.votes_served) == (0, 1)


def test_a_vote_changed_to_several_options_withdraws_the_choice(site, hub):
    proposal = hub.propose(ago=1, type="approval")
    hub.vote(proposal, 1, [1], "It is too risky otherwise.")
    hub.vote(proposal, 2, [1])
    take(site)
    hub.vote(proposal, 1, [1, 2], after=60)

    total = take(site)

    assert (total.withdrawn, total.skipped, total.team_holds.choices) == (1, {"split": 1}, 1)
    assert site.profile(address(1)).choices_count == 0


def test_reading_all_again_takes_an_edited_title_and_no_deleted_choice(sqlite_site, hub):
    proposal = hub.propose("Fnud it?", ago=1)
    hub.vote(proposal, 1, 1)
    hub.vote(proposal, 2, 1)
    take(sqlite_site)
    sqlite_site.operator.call(DELETE_CHOICE, id=choices_of(sqlite_site, 1)[0].id)
    proposal["title"] = "Fund it?"

    assert take(sqlite_site).team_holds.choices == 1
    total = take(sqlite_site, restart=True)

    assert (total.added, total.unchanged, total.team_holds.choices) == (0, 2, 1)
    assert "Left out 1 choice deleted earlier" in total.notes[-1]
    assert choices_of(sqlite_site, 2)[0].question == "Fund it?"


def test_since_takes_whole_proposals_is_kept_and_can_be_moved_back(sqlite_site, hub):
    hub.vote(hub.propose("Old", ago=100), 1, 1)
    hub.vote(hub.propose("Astride", ago=6), 1, 1, after=5 * DAY)
    hub.vote(hub.propose("New", ago=2), 1, 1)

    first = take(sqlite_site, since=days_ago(4))

    assert (first.added, first.skipped) == (1, {"earlier": 1})
    assert take(sqlite_site).votes == take(sqlite_site, since=days_ago(4)).votes == 0
    assert sqlite_site.operator.call(LIST_SPACES).spaces[0].since == days_ago(4)
    assert take(sqlite_site, since=days_ago(50)).added == 1
    with pytest.raises(Invalid, match="Give an earlier day"):
        take(sqlite_site, since="2062-01-01")
    assert take(sqlite_site, restart=True).added == 1


def test_the_store_is_free_while_snapshot_answers_and_the_slower_import_gives_way(site, hub):
    hub.vote(hub.propose(), 1, 1)

    def import_meanwhile(_):
        hub.on_request = lambda _: None
        take(site)

    hub.on_request = import_meanwhile
    with pytest.raises(Conflict, match="Another import"):
        take(site)

    assert len(choices_of(site, 1)) == 1


def test_the_service_imports_on_a_schedule_until_told_to_stop(site, hub):
    proposal = hub.propose(ago=1)
    take(site, every_minutes=30)
    hub.vote(proposal, 1, 1)

    site.service.jobs.run_due()

    [space] = site.operator.call(LIST_SPACES).spaces
    assert (space.every_minutes, space.finished) == (30, True)
    assert space.last_job.endswith("1 new, 0 updated, 0 skipped.")
    assert site.beside(tenant="other").operator.call(LIST_SPACES).spaces == []

    take(site, every_minutes=0)
    hub.statuses.clear()
    site.clock.advance(3_600)
    site.service.jobs.run_due()
    assert hub.statuses == []
