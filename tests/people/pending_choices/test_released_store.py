"""`store_0019.db.gz` is what commit 2015f65 stored for these made-up people.

In `crew`, the admin `lead` recorded for `arrived`, who then got a key, and for `awaited` and
`robert`, whom the operator merged. In `mine`, `mallory` merged `dana` into their own handle, and
accepted their own invite for `erin`.
"""

import gzip
from pathlib import Path

import pytest

from sync_hermes.api.backups import RESTORE
from sync_hermes.api.merging import LIST_ALIASES
from sync_hermes.core.errors import Invalid
from tests.support.members import member, totals, write
from tests.support.samples import row


@pytest.fixture
def upgraded(site, tmp_path):
    stored = Path(__file__).with_name("store_0019.db.gz").read_bytes()
    (tmp_path / "released.db").write_bytes(gzip.decompress(stored))
    site.operator.call(RESTORE, path=str(tmp_path / "released.db"))
    return site.beside()


def test_its_choices_go_on_counting_and_its_admins_names_stay_in_their_teams(upgraded):
    site = upgraded
    for person, number in (("arrived", 1), ("awaited", 2)):
        own = site.member(person)
        assert own.get("/profile").json()["choices_count"] == number
        assert own.get("/pending-choices").json() == {
            "choices": [],
            "total": 0,
            "counting": [{"team": "crew", "recorded_by": "lead", "choices": number}],
        }
    listed = site.operator.call(LIST_ALIASES).aliases
    assert {(one.alias, one.team) for one in listed} == {("robert", None), ("dana", "mine")}
    with pytest.raises(Invalid, match="another team's invite"):
        site.record([row("erin")])


def test_an_admin_can_go_on_with_a_scenario_that_they_had_uploaded(upgraded):
    lead, reader = member(upgraded, "lead", "admin"), member(upgraded, "reader")

    write(lead, [row("lead", "s1"), row("newcomer", "s1")])

    assert totals(reader) == {"s1": {"Yes": 4}}
