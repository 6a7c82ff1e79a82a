"""What a vote becomes. Snapshot is a local stand-in."""

import csv
from datetime import UTC, datetime

import pytest

from sync_hermes.api.fields import parse
from sync_hermes.api.snapshot import SpaceImport
from sync_hermes.core.errors import Invalid
from tests.needs import shared_data
from tests.support.snapshot import address
from tests.support.snapshot_import import choices_of, take

# fmt: off
BALLOTS = {
    "single-choice": [(1, "A"), (3, "C"), (0, "invalid"), (4, "invalid"), (-1, "invalid"),
        (True, "invalid"), ("1", "invalid"), ([1], "invalid"), (None, "invalid")],
    "basic": [(2, "B")],
    None: [(2, "B")],
    "approval": [([2], "B"), ([1, 3], "split"), ([], "blank"), ([2, 2], "invalid"),
        ([[1]], "invalid"), (1, "invalid")],
    "ranked-choice": [([3, 1, 2], "C"), ([3, 1], "invalid"), ([], "invalid")],
    "copeland": [([2, 3, 1], "B")],
    "weighted": [({"2": 5}, "B"), ({"1": 0, "3": 0.5}, "C"), ({"1": 99, "2": 1}, "split"),
        ({"1": 0}, "blank"), ({"4": 1}, "invalid"), ({"1": 2, "2": -1}, "invalid"),
        ({"x": 1}, "invalid"), ({"1": "1"}, "invalid")],
    "quadratic": [({"1": 1}, "A"), ({"1": 1, "2": 1}, "split")],
    "custom": [(1, "unknown_type")],
}
# fmt: on


def test_each_ballot_is_one_option_or_is_counted_by_its_cause(sqlite_site, hub):
    due = []
    for kind, ballots in BALLOTS.items():
        proposal = hub.propose(choices="ABC", type=kind)
        for ballot, outcome in ballots:
            hub.vote(proposal, len(due), ballot)
            due.append(outcome)

    total = take(sqlite_site)

    chosen = {voter: outcome for voter, outcome in enumerate(due) if outcome.isupper()}
    assert {voter: choices_of(sqlite_site, voter)[0].choice for voter in chosen} == chosen
    assert total.skipped == {cause: due.count(cause) for cause in due if cause.islower()}
    assert (total.votes, total.added, total.first_preferences) == (len(due), len(chosen), 2)


def test_a_vote_keeps_its_proposal_its_reason_and_its_date(site, hub):
    proposal = hub.propose("Fund the audit?", body="It costs 40 ETH.")
    hub.vote(proposal, 1, 2, "It is too expensive.", after=60)
    hub.vote(hub.propose(space="other.eth"), 1, 1)

    take(site)

    [choice] = choices_of(site, 1)
    assert (choice.scenario, choice.question) == (proposal["id"], "Fund the audit?")
    assert (choice.choice, choice.rationale) == ("Against", "It is too expensive.")
    assert choice.decided_at == datetime.fromtimestamp(proposal["start"] + 60, UTC)
    assert site.sql("SELECT context FROM scenarios") == [("It costs 40 ETH.",)]
    assert site.profile(address(1)).choices_count == 1


def test_messy_proposals_and_reasons_lose_no_vote(site, hub):
    twins = hub.propose("Twins\x00", ["Yes", "YES ", "No"], ago=50)
    odd = hub.propose(" ", ["A | B", "\u200b", None], ago=40, body="\x00" + "word " * 100_000)
    many = hub.propose("Who?", [f"Team {n}" for n in range(1, 501)], ago=30, body=None)
    hub.vote(twins, 1, 2, "Nul\x00, and half \ud83d")
    hub.vote(odd, address(1).lower(), 1, None)
    hub.vote(odd, 2, 2, "long " * 5_000)
    hub.vote(many, 1, 450)

    total = take(site)

    assert (total.added, total.skipped, total.team_holds.people) == (4, {}, 2)
    assert [(c.question, c.choice, c.rationale) for c in choices_of(site, 1)] == [
        ("Who?", "Team 450", ""),
        (odd["id"], "A | B", ""),
        ("Twins", "2. YES", "Nul, and half"),
    ]
    assert choices_of(site, 2)[0].choice == "Option 2"


def test_votes_on_flagged_and_deleted_proposals_are_counted(sqlite_site, hub):
    spam, gone = hub.propose("Claim your airdrop", flagged=True), hub.propose("Oops")
    hub.vote(spam, 1, 1)
    hub.vote(gone, 1, 1)
    del hub.proposals[gone["id"]]

    total = take(sqlite_site)

    assert (total.skipped, total.team_holds.choices) == ({"flagged": 1, "deleted": 1}, 0)


@pytest.mark.parametrize(
    "given",
    [
        " ENS.eth ",
        "s:ens.eth",
        "https://snapshot.box/#/s:ens.eth",
        "https://snapshot.box/#/s%3Aens.eth/proposal/0x12?ref=1",
        "snapshot.org/#/ens.eth/",
        "https://v1.snapshot.box/#/ens.eth",
    ],
)
def test_a_space_is_named_by_its_id_or_its_link(given):
    assert parse(SpaceImport, {"space": given, "team": "dao"}).space == "ens.eth"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("https://snapshot.box/#/eth:0x12", "Snapshot X"),
        ("s-tn:ens.eth", "testnet"),
        ("https://vote.example/#/ens.eth", "give its id"),
        ("https://snapshot.box/#/s:a%00b", "give its id"),
        ("a" * 101, "give its id"),
    ],
)
def test_what_names_no_space_of_the_hub_is_refused(given, cause):
    with pytest.raises(Invalid, match=cause):
        parse(SpaceImport, {"space": given, "team": "dao"})


def test_the_votes_of_a_real_dao_arrive_as_they_were_cast(sqlite_site, hub):
    with shared_data("choices/gnars.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))[:1_100]  # Two pages.
    cast = set()
    for row in rows:
        id_, at = row["scenario"], int(datetime.fromisoformat(row["decided_at"]).timestamp())
        proposal = hub.proposals.get(id_) or hub.propose(
            row["question"], row["options"].split("|"), id=id_, body=row["context"], start=at
        )
        number = proposal["choices"].index(row["choice"]) + 1
        hub.vote(proposal, row["person"], number, row["rationale"], at - proposal["start"])
        cast.add((row["person"], id_, row["choice"], row["rationale"].strip()))

    total = take(sqlite_site)

    stored = sqlite_site.sql(
        "SELECT handle, ref, choice, rationale FROM choices"
        " JOIN people ON people.id = person_id JOIN scenarios ON scenarios.id = scenario_id"
    )
    assert set(map(tuple, stored)) == cast
    assert (total.added, total.skipped) == (len(rows), {})
