"""Whole runs: what they report, how they end, and what they leave."""

import json
import os
import re
import signal
import subprocess
import sys
import threading

import pytest
from starlette.responses import JSONResponse

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.audit import VERIFY_AUDIT
from sync_hermes.api.throwaways import CREATE_THROWAWAY_TENANT, REMOVE_THROWAWAYS
from sync_hermes.core.sockets import listen
from sync_hermes.surfaces.cli.start.setup.saved import SavedSetup
from sync_hermes.surfaces.prove import runner
from sync_hermes.surfaces.prove.controls import CONTROLS
from sync_hermes.surfaces.prove.runner import MOST_FAILED_SIGN_INS, prove
from tests.support.ports import free_port
from tests.support.proving import contents, finding_of, start_orchestrator
from tests.support.site import command, serving

NEED_MORE = {"one_time_remote_receipts", "profile_reaches_model", "rules_hold_in_hermes"}
NEED_MORE |= {"dangerous_commands_need_confirmation"}


def verdicts(report):
    return {one.name: one.verdict for one in report.controls}


def press_ctrl_c(_):
    raise KeyboardInterrupt


def test_a_sound_service_has_every_control_in_force_and_keeps_only_audit_rows(site):
    site = site.beside(rate_limit=3)  # Even this low limit must hide no other control.
    site.member("ada", "owner").put("/skills/mine", json={"files": {"SKILL.md": "Mine."}})
    start_orchestrator(site)
    before, [(last,)] = contents(site), site.sql("SELECT max(seq) FROM audit_log")

    done = command("prove", "--url", site.url, "--json", env=site.environment(), check=False)

    report = json.loads(done.stdout)
    expected = {name: "not_checked" if name in NEED_MORE else "in_force" for name in CONTROLS}
    assert {one["name"]: one["verdict"] for one in report["controls"]} == expected, done.stdout
    assert (done.returncode, report["ok"]) == (0, True)
    assert all(one["evidence"] for one in report["controls"])
    assert not re.search(r"sync_\w+_[0-9a-f]{12}|redacted", done.stdout + done.stderr)
    assert contents(site) == before
    assert site.operator.call(VERIFY_AUDIT).ok
    ada = "(SELECT id FROM people WHERE handle = 'ada')"
    rows = site.sql(f"SELECT {ada} IN (caller_id, person_id) FROM audit_log WHERE seq > {last}")
    assert len(rows) > 100
    assert not any(about_ada for (about_ada,) in rows)
    [(failed,)] = site.sql("SELECT calls FROM rate_windows WHERE bucket LIKE 'address%'")
    assert failed <= MOST_FAILED_SIGN_INS


def test_a_dead_server_proves_nothing_and_exits_1(sqlite_site):
    port = free_port()
    remembered = {"person": "a", "team": "b", "agent": None, "folder": None, "keys": {}}
    SavedSetup(**remembered, keeping="none", port=port).save(sqlite_site.settings.home)
    before = contents(sqlite_site)

    done = command("prove", check=False)

    assert done.returncode == 1
    assert f"At http://127.0.0.1:{port}: 0 in force, 0 not in force" in done.stdout
    assert "No answer from" in done.stdout
    assert "Nothing is proved of key_required" in done.stderr
    assert contents(sqlite_site) == before


@pytest.mark.parametrize("status", [200, 401, 404, 500])
def test_a_server_that_gives_one_answer_to_everything_proves_nothing(sqlite_site, status):
    async def echoing(scope, receive, send):
        if scope["type"] == "http":
            said = dict(scope["headers"]).get(b"authorization", b"").decode()
            await JSONResponse({"detail": said}, status)(scope, receive, send)

    with serving(echoing) as url:
        report = prove(sqlite_site.service, url)

    assert not report.ok
    assert set(verdicts(report).values()) == {"not_checked"}
    assert "sync_human_" not in report.model_dump_json()


def test_another_stores_service_proves_nothing(sqlite_site, tmp_path):
    other = sqlite_site.beside(home=tmp_path / "other")

    finding = finding_of(sqlite_site, "key_required", other.url)

    assert (finding.verdict, finding.inconclusive) == ("not_checked", True)
    assert "SYNC_HOME" in finding.evidence


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_run_that_is_stopped_is_cleaned_up_by_itself_or_by_the_next(sqlite_site, ending):
    before, remarks = contents(sqlite_site), []
    with listen("127.0.0.1", 0) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        silent.settimeout(120)
        with subprocess.Popen(
            [sys.executable, "-m", "sync_hermes", "prove", "--url", url, "--only", "revocation"],
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # Under nohup too.
        ) as run:
            with silent.accept()[0]:
                assert contents(sqlite_site) != before
                os.kill(run.pid, ending)
                assert b"Traceback" not in run.communicate(timeout=120)[1]
            assert run.returncode != 0

    if ending == signal.SIGKILL:
        assert contents(sqlite_site) != before
        prove(sqlite_site.service, sqlite_site.url, None, ["revocation"], remark=remarks.append)
        assert "an earlier run left" in remarks[0]
    assert contents(sqlite_site) == before


def test_ctrl_c_leaves_nothing(sqlite_site):
    before = contents(sqlite_site)

    with pytest.raises(KeyboardInterrupt):
        prove(sqlite_site.service, sqlite_site.url, on_finding=press_ctrl_c)

    assert contents(sqlite_site) == before


def test_what_there_is_nothing_to_try_on_is_listed_and_fails_no_run(sqlite_site):
    report = prove(sqlite_site.service, sqlite_site.url, None, ["revocation", "a2a_dialects"])

    assert report.ok
    assert verdicts(report) == {"revocation": "in_force", "a2a_dialects": "not_checked"}
    assert "no orchestrator" in report.controls[1].evidence


def test_two_runs_at_once_do_not_sweep_each_other_away(site):
    reports, url, second = [], site.url, site.beside().service
    other = threading.Thread(
        target=lambda: reports.append(prove(second, url, None, ["revocation"]))
    )

    def start_the_other(_):
        other.start()
        other.join(0.5)
        assert site.sql("SELECT count(*) FROM people") != [(0,)]

    reports.append(prove(site.service, url, None, ["revocation"], start_the_other))
    other.join()

    assert [report.ok for report in reports] == [True, True]


def test_only_what_the_prover_made_can_be_removed(site):
    site.operator.call(CREATE_THROWAWAY_TENANT)
    [(handle, folded)] = site.sql("SELECT handle, folded FROM tenants WHERE handle != 'default'")
    for name in (handle, folded):
        site.beside(tenant=name).operator.call(ADD_MEMBER, team=name, person=name)

    removed = site.operator.call(REMOVE_THROWAWAYS)

    assert (removed.tenants, removed.people) == (1, 0)
    assert sorted(site.sql("SELECT handle FROM people")) == sorted([(handle,), (folded,)])


def test_it_waits_where_its_failed_sign_ins_could_trip_the_throttle(sqlite_site, monkeypatch):
    stranger = sqlite_site.http()
    for _ in range(59):
        stranger.get("/me")
    monkeypatch.setattr(runner, "sleep", sqlite_site.clock.advance)

    assert finding_of(sqlite_site, "key_required").verdict == "in_force"
    assert stranger.get("/me").status_code == 401


def test_a_name_that_is_no_control_and_a_caller_who_is_no_operator_are_refused(sqlite_site):
    misspelt = command("prove", "--only", "revokation", check=False)
    remote = command("prove", env={"SYNC_URL": sqlite_site.url}, check=False)

    assert (misspelt.returncode, remote.returncode) == (2, 1)
    assert "revocation" in misspelt.stderr
    assert "Only the operator" in remote.stderr


@pytest.mark.parametrize("url", ["http://127.0.0.999:1", "http://127.0.0..1:1", ""])
def test_a_mistyped_address_gets_a_message(sqlite_site, url):
    done = command("prove", "--url", url, "--only", "revocation", check=False)

    assert done.returncode == 1
    assert done.stderr.startswith("Error: The service's URL")
