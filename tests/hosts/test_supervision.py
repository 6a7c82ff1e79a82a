"""The service itself is real here. `systemctl` and `launchctl` are stand-ins."""

import os
import plistlib
import shutil
import signal
import stat
import subprocess
import sys

import httpx2
import pytest

from sync_hermes.core.retrying import wait_until
from sync_hermes.hosts.supervision import process
from sync_hermes.hosts.supervision.systemd import Systemd
from tests.needs import missing
from tests.support.machine import empty_machine, refusal, run, run_json
from tests.support.ports import free_port
from tests.support.scripted_model import scripted_model

pytestmark = pytest.mark.slow

ANALYZE = shutil.which("systemd-analyze")
AWKWARD = """100% o'clock "$HOME" & co"""
SECRET = "a secret of the LLM's"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNC_HOME", str(tmp_path / AWKWARD))
    with empty_machine(tmp_path, monkeypatch) as home:
        yield home


@pytest.fixture
def store(home, tmp_path):
    return tmp_path / AWKWARD


def calls_in(home):
    return (home / "calls").read_text().splitlines()


def test_a_systemd_unit_runs_the_store_with_its_settings_and_holds_no_secret(
    home, store, monkeypatch
):
    given = {"SYNC_LLM_URL": f"http://127.0.0.1:{free_port()}", "SYNC_LLM_MODEL": "unused"}
    given |= {"SYNC_LLM_KEY": SECRET, "SYNC_RATE_LIMIT": "1", "STAND_IN_FOR": "systemctl"}
    with monkeypatch.context() as shell:
        for name, value in (given | {"SYNC_API_KEY": "sync_human_mine"}).items():
            shell.setenv(name, value)
        done = run("service", "install", "--port", free_port())
    assert "loginctl enable-linger" in done.stderr

    # A shell without those settings, which cannot reach the manager, leaves the unit as it is.
    status = run_json("service", "status")
    again = run_json("setup", "--person", "me")
    assert "cannot reach it" in refusal("service", "install")
    assert (again["supervisor"], again["url"]) == ("systemd", status["url"])
    assert run_json("service", "status") == status

    unit, kept = home / ".config/systemd/user/sync-hermes.service", store / "service.json"
    assert calls_in(home)[-2:] == [f"--user enable {unit}", "--user restart sync-hermes.service"]
    assert SECRET not in unit.read_text()
    assert SECRET in kept.read_text()
    assert "sync_human_mine" not in kept.read_text()
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600
    bearer = {"Authorization": f"Bearer {run_json('key', 'create', 'me')['key']}"}
    reads = [httpx2.get(f"{status['url']}/api/agent/v1/me", headers=bearer) for _ in range(2)]
    assert [read.status_code for read in reads] == [200, 429]

    monkeypatch.setenv("STAND_IN_FOR", "systemctl")
    assert run_json("service", "remove") == {"removed": True}
    assert "--user disable --now sync-hermes.service" in calls_in(home)
    assert (unit.exists(), kept.exists(), process.running_as(store)) == (False, False, None)
    assert "is not installed" in refusal("service", "status")
    assert run_json("service", "remove") == {"removed": False}


@pytest.mark.parametrize("folder", ["100% mine", AWKWARD])
def test_systemd_itself_reads_the_unit_as_it_is_meant(folder, home, store, monkeypatch):
    python = home / folder / "python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(sys, "executable", str(python))
        (home / "sync-hermes.service").write_text(Systemd().text_for(store))

    done = subprocess.run(
        [ANALYZE or missing("systemd-analyze"), "--user", "verify", home / "sync-hermes.service"],
        env={"HOME": home, "XDG_RUNTIME_DIR": home, "SYSTEMD_LOG_LEVEL": "debug"},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr[-2_000:]
    assert f"{home}/sync-hermes.service:" not in done.stderr  # A warning would start this way.
    assert f"Environment: SYNC_HOME={store}\n" in done.stdout
    # systemd prints the command with shell quoting, before it turns `$$` into `$`.
    shown = str(python).replace('"', '\\"').replace("$", "\\$\\$")
    assert f'"{shown}" -P -m sync_hermes service run\n' in done.stdout


def test_a_launchd_agent_runs_the_store(home, store, monkeypatch):
    monkeypatch.setenv("STAND_IN_FOR", "launchctl")
    unit, domain = home / "Library/LaunchAgents/sync-hermes.plist", f"gui/{os.getuid()}"

    done = run_json("setup", "--person", "me", "--service", "login", "--port", free_port())

    assert (done["supervisor"], done["ok"]) == ("launchd", True)
    assert run_json("service", "status")["pid"] == process.running_as(store)
    assert plistlib.loads(unit.read_bytes())["KeepAlive"] == {"SuccessfulExit": False}
    assert calls_in(home)[-1] == f"bootstrap {domain} {unit}"
    run_json("service", "remove")
    assert f"bootout {domain}/sync-hermes" in calls_in(home)
    assert not unit.exists()


def test_without_a_manager_it_runs_in_the_background_and_doctor_knows_how_to_revive_it(home, store):
    first = run("setup", "--person=me", "--home=agent", "--service=login", "--port", free_port())
    assert first.exit_code == 0
    assert "no systemd user manager or launchd" in first.stderr

    os.kill(run_json("service", "status")["pid"], signal.SIGKILL)
    assert wait_until(lambda: not process.running_as(store), 30)

    assert "does not answer" in refusal("service", "status")
    assert "`sync-hermes service install --background`" in run("doctor").stdout


def test_a_service_that_cannot_start_says_why(home, monkeypatch):
    monkeypatch.setenv("SYNC_DATABASE_URL", f"postgresql://me@127.0.0.1:{free_port()}/absent")

    cause = refusal("service", "install", "--port", free_port())

    assert "ended as it started" in cause
    assert "SYNC_DATABASE_URL" in cause
    monkeypatch.delenv("SYNC_DATABASE_URL")
    assert "this shell would open SQLite" in refusal("setup", "--person", "me")


def test_the_unit_of_another_store_is_left_alone(home, store, monkeypatch):
    monkeypatch.setenv("STAND_IN_FOR", "systemctl")
    unit, theirs = Systemd().unit, Systemd().text_for(home / "another")
    unit.parent.mkdir(parents=True)
    unit.write_text(theirs)

    assert "another store's service" in refusal("service", "install", "--port", free_port())
    assert run_json("service", "remove") == {"removed": False}
    assert unit.read_text() == theirs
    assert not store.exists()


def test_a_port_that_is_taken_is_refused_with_its_holder(home, sqlite_site):
    own = sqlite_site.url.rpartition(":")[2]
    other = sqlite_site.beside(home=home / "demo").url.rpartition(":")[2]

    assert "`sync-hermes serve` of this store" in refusal("service", "install", "--port", own)
    assert "another store, such as the demo" in refusal("service", "install", "--port", other)
    with scripted_model() as stranger:
        assert "another program" in refusal("service", "install", "--port", stranger.port)
