"""The main job on public data, through the command line, REST and the official MCP client."""

import csv

import pytest

from tests.needs import shared_data
from tests.support.recount import check_counts
from tests.support.site import call_tool, command_json


def test_gnars_from_the_file_to_a_profile_on_every_surface(site):
    path = shared_data("choices/gnars.csv")
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    said = {(row["person"], row["scenario"]): row["rationale"] for row in rows}

    totals = command_json("import", path, "--team", "gnars")

    assert (totals["choices"], totals["people"], totals["scenarios"]) == (4447, 464, 196)
    check_counts("gnars", path)
    key = command_json("key", "create", "v001")["key"]
    reads = [
        command_json("profile", "v001"),
        site.http(key).get("/profile").json(),
        call_tool(site.url, key, "sync_get_profile").structured_content,
    ]
    assert len({read.pop("read_id") for read in reads}) == 3
    assert reads[0] == reads[1] == reads[2]
    assert reads[0]["choices_count"] == sum(row["person"] == "v001" for row in rows)
    assert reads[0]["reasons_count"] >= 8

    for person in {row["person"] for row in rows if row["rationale"]}:
        profile = site.profile(person)
        assert len(profile.context_block.split()) <= 250
        for quote in (quote for signal in profile.signals for quote in signal.evidence):
            assert quote.quote in said[person, quote.scenario].replace("\r\n", "\n")


@pytest.mark.parametrize("name", ["brexit-consensus", "london.youth.policing"])
def test_a_polis_export_counts_each_person_and_statement_once(name):
    folder = shared_data(f"polis/{name}")
    with (folder / "votes.csv").open() as file:
        votes = {(vote["voter-id"], vote["comment-id"]) for vote in csv.DictReader(file)}

    totals = command_json("import", folder, "--team", "polis")

    assert (totals["choices"], totals["people"]) == (len(votes), len({voter for voter, _ in votes}))
