"""A DAO, from Snapshot to fault lines, by the manual's commands. Snapshot is a local stand-in."""

import os
import subprocess
import sys
from pathlib import Path

from sync_hermes.api.team_views import GET_FAULT_LINES
from tests.support.manual import blocks
from tests.support.snapshot import snapshot_stand_in
from tests.support.snapshot_import import take

SPACE = "your-dao.eth"
FOR, AGAINST = 1, 2
REASONS = {
    FOR: "We should try something new, and learn from the experiment.",
    AGAINST: "It is too risky, and a failure could drain the treasury.",
}


def made_up_dao(hub):
    """Twelve voters, who agree on the audit and split in half on the treasury."""
    hub.spaces.add(SPACE)
    audit = hub.propose("Pay for an audit?", space=SPACE, type="basic", ago=60)
    treasury = hub.propose("Stake the treasury?", space=SPACE, type="basic", ago=40)
    grants = hub.propose("Which grants?", ["Docs", "Art"], space=SPACE, type="approval", ago=20)
    council = hub.propose("Renew the council?", space=SPACE, privacy="shutter", ago=2)
    for voter in range(12):
        side = FOR if voter % 2 else AGAINST
        hub.vote(audit, voter, FOR, after=voter)
        hub.vote(treasury, voter, side, REASONS[side], after=voter)
        hub.vote(grants, voter, [1] if voter < 9 else [1, 2], after=voter)
        hub.vote(council, voter, FOR if voter < 8 else AGAINST, after=voter)
    return council


def test_a_dao_goes_from_snapshot_to_its_fault_lines(tmp_path, monkeypatch, request):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with snapshot_stand_in() as hub:
        monkeypatch.setenv("SYNC_SNAPSHOT_STAND_IN", hub.api)
        council = made_up_dao(hub)

        done = subprocess.run(
            ["sh", "-ec", blocks("docs/my-team/snapshot.md", "sh")[0]],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        hub.reveal(council)
        site = request.getfixturevalue("sqlite_site")  # Not before: the home was to be empty.
        later = take(site, SPACE)

    assert "48 votes in your-dao.eth: 33 new, 0 updated, 0 unchanged, 15 skipped." in done.stdout
    assert "Skipped 3 for several options" in done.stdout
    assert "Stake the treasury?" in done.stdout
    assert "12 votes in your-dao.eth: 0 new" in done.stdout
    assert (later.votes, later.added, later.skipped) == (12, 12, {})
    lines = site.operator.call(GET_FAULT_LINES, team="dao").fault_lines
    assert [(line.question, line.counts["Against"]) for line in lines] == [
        ("Stake the treasury?", 6),
        ("Renew the council?", 4),
    ]
