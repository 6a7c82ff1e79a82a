import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from sync_hermes.access.audit import chain
from sync_hermes.api.access import LIST_TEAMS
from sync_hermes.api.audit import GET_AUDIT_HEAD, VERIFY_AUDIT
from tests.support.manual import blocks
from tests.support.samples import row
from tests.support.site import command, command_json


@pytest.fixture
def logged(site):
    site.member("ada").get("/team/absent/voice")
    site.http("sync_agent_wrong").get("/profile")
    for _ in range(4):
        site.operator.call(LIST_TEAMS)
    return site


def test_calls_from_two_replicas_at_once_make_one_chain(site):
    site.record([row("ada")])
    key = site.key("ada")
    replicas = [one.http(key) for one in (site, site.beside())]

    def call(number):
        return replicas[number % 2].get("/profile" if number % 3 else "/waiting").status_code

    with ThreadPoolExecutor(8) as pool:
        calls = pool.map(call, range(60))
        assert site.operator.call(VERIFY_AUDIT).ok
        assert set(calls) == {200}

    [(written,)] = site.sql("SELECT count(*) FROM audit_log")
    verdict = command_json("audit", "verify")
    assert verdict["ok"]
    assert verdict["rows"] >= written > 60  # The service's jobs go on adding rows.


def test_a_change_to_any_column_of_a_row_is_found(logged):
    for column in ("at", "hash", *chain.COLUMNS):
        [(kept,)] = logged.sql(f"SELECT CAST({column} AS TEXT) FROM audit_log WHERE seq = 3")
        other = "'2001-02-03 04:05:06.000000'" if column == "at" else "'77'"
        logged.sql(f"UPDATE audit_log SET {column} = {other} WHERE seq = 3")
        assert logged.operator.call(VERIFY_AUDIT).fault.startswith("Row 3 "), column

        logged.sql(
            f"UPDATE audit_log SET {column} = {repr(kept) if kept else 'NULL'} WHERE seq = 3"
        )
        assert logged.operator.call(VERIFY_AUDIT).ok


@pytest.mark.parametrize(
    ("statements", "fault"),
    [
        (["DELETE FROM audit_log WHERE seq = 1"], "Row 2 "),
        (["DELETE FROM audit_log WHERE seq = 4"], "Row 5 "),
        (
            [
                f"UPDATE audit_log SET seq = {b} WHERE seq = {a}"
                for a, b in ((5, 99), (6, 5), (99, 6))
            ],
            "Row 5 ",
        ),
        (["DELETE FROM audit_log WHERE seq > 6"], "cut off"),
        (["DELETE FROM audit_log"], "cut off"),
    ],
)
def test_a_removed_or_moved_row_is_found_and_stays_found(logged, statements, fault):
    for statement in statements:
        logged.sql(statement)

    done = command("audit", "verify", "--json", check=False)

    assert (done.returncode, json.loads(done.stdout)["ok"], fault in done.stderr) == (
        1,
        False,
        True,
    )
    assert not logged.operator.call(VERIFY_AUDIT).ok


def test_only_a_head_kept_elsewhere_finds_a_tail_that_was_cut_off_with_care(logged):
    call = logged.operator.call
    kept = call(GET_AUDIT_HEAD).head
    assert call(VERIFY_AUDIT, head=kept).ok

    logged.sql("DELETE FROM audit_log WHERE seq > 5")
    logged.sql("UPDATE audit_head SET seq = 5, hash = (SELECT hash FROM audit_log WHERE seq = 5)")

    assert call(VERIFY_AUDIT).ok
    assert "cut off" in call(VERIFY_AUDIT, head=kept).fault
    call(LIST_TEAMS)
    assert "rewritten" in command("audit", "verify", "--head", kept, check=False).stderr


@pytest.mark.parametrize("change", ["DELETE FROM audit_head", "UPDATE audit_head SET seq = 3"])
def test_a_head_that_is_set_back_stops_every_call_until_the_manuals_repair(logged, change):
    kept = logged.operator.call(GET_AUDIT_HEAD).head
    logged.sql(change)

    refused = command("audit", "verify", check=False)

    assert (refused.returncode, "was altered" in refused.stderr) == (1, True)
    for statement in blocks("docs/running/security.md", "sql")[0].splitlines():
        logged.sql(statement)
    assert logged.operator.call(VERIFY_AUDIT, head=kept).ok


def test_a_kept_head_may_have_a_line_end_and_anything_else_is_told_what_one_is(sqlite_site):
    kept = command("audit", "head").stdout.strip()

    command("audit", "verify", "--head", f"{kept}\r")

    for wrong in ("", kept[:-1]):
        assert "audit head" in command("audit", "verify", "--head", wrong, check=False).stderr
