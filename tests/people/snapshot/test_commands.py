"""Snapshot is a local stand-in."""

import json

from typer.testing import CliRunner

from sync_hermes.api.snapshot import Skip
from sync_hermes.surfaces.cli.running import snapshot
from tests.support.snapshot import SPACE


def run(*words):
    return CliRunner().invoke(snapshot.group, words, catch_exceptions=False)


def test_steps_are_told_on_standard_error_and_json_has_their_sum(hub, monkeypatch):
    monkeypatch.setattr("sync_hermes.people.snapshot.paging._PAGES_A_STEP", 1)
    proposal = hub.propose(type="approval")
    for voter in range(1_001):
        hub.vote(proposal, voter, [] if voter else [1], after=voter)

    done = run("import", SPACE, "--team", "dao", "--every", "60", "--json")

    total = json.loads(done.stdout)
    assert (total["votes"], total["added"], total["skipped"]) == (1_001, 1, {"blank": 1_000})
    assert "Kept all up to" in done.stderr
    assert run("list").stdout.split()[-2:] == ["yes", "60"]
    assert "Nothing new" in run("import", SPACE, "--team", "dao").stdout
    assert "Skipped 1,000 for no option." in run("import", SPACE, "--team", "dao", "--all").stdout


def test_every_cause_has_its_words():
    assert snapshot._CAUSES.keys() == set(Skip)
