import json

import pytest


@pytest.fixture
def snapshots():
    """Gives a team's stored snapshots, oldest first, without their ids."""

    def read(site, team="crew", predictor="sync"):
        rows = site.sql(
            "SELECT options, tally, clues, predictions FROM snapshots"
            " JOIN teams ON teams.id = team_id"
            f" WHERE handle = '{team}' AND predictor = '{predictor}' ORDER BY decided_at, choice_id"
        )
        return [
            {
                "known": (str(options), str(tally), bytes(clues)),
                **(json.loads(predictions) if isinstance(predictions, str) else predictions),
            }
            for options, tally, clues, predictions in rows
        ]

    return read
