"""Real executors, with plain commands as their harnesses."""

import json
import signal
import sys
from contextlib import ExitStack

import pytest

from sync_hermes.api.access import LIST_KEYS, REVOKE_KEY
from sync_hermes.api.fleet.secrets import PUT_SECRET
from sync_hermes.api.fleet.work import GET_OUTPUT
from sync_hermes.api.ledger.tasks import CANCEL_TASK
from sync_hermes.api.skills import LOCK_SKILL, PUT_SKILL
from sync_hermes.surfaces.http.addresses import Addresses
from sync_hermes.surfaces.http.application import create_application
from sync_hermes.work.fleet import messages
from sync_hermes.work.ledger import attempts
from tests.support.fleet import QUICK, Fleet, roster
from tests.support.remote import is_running, script, wait_for
from tests.support.site import command, command_json, serving
from tests.support.work import create, now, standing

# Writes its pid, and then waits for a file.
WAITS = 'echo $$ > ~/pid; until [ -e ~/go ]; do echo .; sleep 0.1; done; echo "All done."'


def shell(script, **more):
    return {"command": ["sh", "-c", script], **more}


def fleet_with(site, harness, **more):
    return Fleet(site, roster("ada", harness=harness, **{"timing": QUICK, **more}))


def until_idle(fleet, name="ada", **options):
    words = ("fleet", "work", "--team", "crew", "--until-idle")
    return command(*words, env=fleet.environment(name), **options)


@pytest.fixture
def running(sqlite_site, tmp_path):
    """Starts a task. Gives the fleet, the task, its executor and its command's process."""
    fleet, pid = fleet_with(sqlite_site, shell(WAITS)), tmp_path / "user/pid"
    task = create(fleet.boss, max_attempts=1)
    with ExitStack() as server:
        url = server.enter_context(serving(create_application(sqlite_site.service, Addresses())))
        executor = fleet.start("ada", url)
        wait_for(lambda: pid.exists() and pid.read_text() and fleet.agent("ada").task == task.id)
        yield fleet, task, executor, int(pid.read_text()), server


def test_a_task_is_data_to_its_command_and_secrets_reach_no_output(sqlite_site, tmp_path):
    tell = (
        "import os, sys; print(sys.stdin.read(), dict(os.environ)); print('Ran', os.environ['DB'])"
    )
    harness = {"command": [sys.executable, "-c", tell], "secrets": {"DB": "db"}, "evidence": "test"}
    fleet = fleet_with(sqlite_site, harness, agent={"capabilities": ["python"]})
    hostile = f"$(touch {tmp_path}/ran)"
    task, other = create(fleet.boss, hostile), create(fleet.boss, capabilities=["gpu"])

    assert "No secret 'db'" in until_idle(fleet, check=False).stderr
    assert (standing(fleet.boss, task), len(fleet.rescues())) == (("open", None), 1)
    fleet.call(PUT_SECRET, name="db", value="hunter-two", allow=["ada"])
    logged = until_idle(fleet).stderr

    done, output = now(fleet.boss, task), fleet.boss.call(GET_OUTPUT, id=task.id)
    assert (done.state, done.detail, now(fleet.boss, other).state) == (
        "needs_review",
        "Ran [secret]",
        "open",
    )
    assert [(one.kind, one.sha256) for one in done.evidence] == [("test", output.sha256)]
    assert (hostile in output.text, (tmp_path / "ran").exists()) == (True, False)
    assert not any(secret in output.text + logged for secret in ("hunter-two", "sync_agent_"))
    assert fleet.agent("ada").health == "stopped"


def test_a_harness_is_chosen_by_capability_and_a_reviewer_sends_work_back(sqlite_site):
    harnesses = {
        "build": shell("cat", when="build"),
        "fails": shell("echo No disk.; exit 3", when="deploy"),
        "judge": shell("grep -q '\"attempt\": 2' || { echo Try again.; exit 1; }", reviews=True),
    }
    able = {"capabilities": ["build", "deploy"]}
    agents = {
        "ada": {"harnesses": ["fails", "build", "judge"], **able},
        "bo": {"harnesses": ["judge"], **able},
    }
    fleet = Fleet(sqlite_site, {"harnesses": harnesses, "agents": agents})
    built, plain = create(fleet.boss, capabilities=["build"]), create(fleet.boss)
    failing = create(fleet.boss, capabilities=["deploy"], max_attempts=2)

    for name in ("ada", "bo", "ada", "bo"):
        until_idle(fleet, name)

    assert [standing(fleet.boss, task) for task in (built, plain, failing)] == [
        ("completed", None),
        ("open", None),
        ("failed", "error"),
    ]
    assert "Try again." in fleet.boss.call(GET_OUTPUT, id=built.id).text
    assert now(fleet.boss, failing).evidence[-1].summary == "The command exited with 3. No disk."


@pytest.mark.parametrize(
    ("prints", "summary"),
    [
        ("echo Done.; printf '\\033[0m'", "Done."),
        ('echo "$LOGIN"', "[secret]"),
        ("echo Sent $PIN now.", "Sent [secret] now."),
    ],
)
def test_the_summary_is_a_last_line_that_can_be_shown(sqlite_site, tmp_path, prints, summary):
    (tmp_path / "bin").mkdir()
    script(tmp_path / "bin/run", f"#!/bin/sh\n{prints}\n")
    secrets = {"LOGIN": "login", "PIN": "pin"}
    fleet = fleet_with(
        sqlite_site, {"command": ["bin/run"], "folder": str(tmp_path), "secrets": secrets}
    )
    for name, value in (("login", "ada\nhunter-two"), ("pin", "73914466\n")):
        fleet.call(PUT_SECRET, name=name, value=value, allow=["ada"])
    task = create(fleet.boss)

    until_idle(fleet)

    assert (now(fleet.boss, task).state, now(fleet.boss, task).detail) == ("needs_review", summary)


def test_a_passing_fault_of_the_service_costs_no_attempt(sqlite_site, tmp_path, monkeypatch):
    def fail_once(module, name):
        def fail(*_):
            monkeypatch.setattr(module, name, real)
            raise RuntimeError("A passing fault")

        real = getattr(module, name)
        monkeypatch.setattr(module, name, fail)

    fleet = fleet_with(sqlite_site, shell("echo once >> ~/runs\necho Done."), timing={})
    task = create(fleet.boss, max_attempts=1)
    for module, name in ((attempts, "heartbeat"), (messages, "_listed"), (attempts, "submit")):
        fail_once(module, name)

    until_idle(fleet)

    assert now(fleet.boss, task).state == "needs_review"
    assert (tmp_path / "user/runs").read_text() == "once\n"


def test_a_revoked_key_stops_the_run_and_its_executor(running):
    fleet, _, executor, pid, _ = running

    for key in fleet.site.operator.call(LIST_KEYS, person="ada").keys:
        fleet.site.operator.call(REVOKE_KEY, id=key.id)

    assert (executor.wait(30), is_running(pid)) == (1, False)


def test_an_executor_that_exits_on_a_fault_does_not_pass_for_stopped(sqlite_site, tmp_path):
    fleet = fleet_with(sqlite_site, {})
    executor = fleet.start("ada")
    wait_for(lambda: fleet.agent("ada").health == "healthy")
    (tmp_path / "SOUL.md").write_text("My own.")

    fleet.apply(roster("ada", agent={"home": str(tmp_path)}))

    assert (executor.wait(30), fleet.agent("ada").health) == (1, "unhealthy")
    [rescue] = fleet.rescues()
    assert "another agent's home" in now(fleet.boss, rescue).description


def test_a_canary_reports_even_a_fault_that_nobody_foresaw(sqlite_site):
    declared = {
        "machines": {"here": {"hermes": ["~no-such-user/hermes"]}},
        "endpoints": {"never-called": {"provider": "openrouter", "model": "m"}},
        "agents": {"ada": {"machine": "here"}},
    }
    fleet = Fleet(sqlite_site, declared)
    fleet.roll_out("ada")

    assert "unhealthy" in until_idle(fleet, check=False).stderr
    assert (fleet.status.rollout.state, len(fleet.rescues())) == ("rolled_back", 1)


def test_losing_the_lease_stops_the_run(running):
    fleet, task, executor, pid, _ = running

    fleet.boss.call(CANCEL_TASK, id=task.id)

    wait_for(lambda: not is_running(pid) and fleet.agent("ada").task is None, 20)
    assert (executor.poll(), now(fleet.boss, task).evidence) == (None, [])


def test_a_run_stops_when_the_service_is_gone_for_a_whole_lease(running):
    *_, executor, pid, server = running

    server.close()

    wait_for(lambda: not is_running(pid), 20)
    assert executor.poll() is None


def test_a_killed_executor_takes_its_run_along_and_shows_as_silent(running):
    fleet, task, executor, pid, _ = running

    executor.kill()

    wait_for(lambda: not is_running(pid), 20)
    fleet.site.clock.advance(200)
    assert [(one.task, one.cause) for one in fleet.status.stuck] == [(task.id, "silent")]
    assert "lease lapsed" in fleet.waiting()["stuck", task.id]
    assert fleet.agent("ada").health == "silent"


def test_shutdown_drains(running, tmp_path):
    fleet, task, executor, *_ = running
    later = create(fleet.boss)

    executor.terminate()
    wait_for(lambda: fleet.agent("ada").health == "draining")
    (tmp_path / "user/go").touch()

    assert executor.wait(30) == 0
    assert [now(fleet.boss, one).state for one in (task, later)] == ["needs_review", "open"]


def test_a_second_signal_gives_the_task_back(running):
    fleet, task, executor, pid, _ = running

    executor.send_signal(signal.SIGINT)
    wait_for(lambda: fleet.agent("ada").health == "draining")
    executor.send_signal(signal.SIGINT)

    assert (executor.wait(30), is_running(pid)) == (0, False)
    assert "shut down" in now(fleet.boss, task).detail


@pytest.mark.parametrize(
    ("harness", "timing", "detail"),
    [
        (shell("sleep 60"), {"slow_seconds": 1}, "no progress in 1 seconds"),
        (shell(WAITS, seconds=2), {"slow_seconds": 60}, "its limit of 2 seconds"),
    ],
)
def test_a_slow_run_is_stopped_and_its_owner_is_told_why(sqlite_site, harness, timing, detail):
    fleet = fleet_with(sqlite_site, harness, timing=timing)
    task = create(fleet.boss)

    until_idle(fleet)

    assert standing(fleet.boss, task) == ("failed", "too_slow")
    assert [(one.task, one.cause) for one in fleet.status.stuck] == [(task.id, "slow")]
    assert all(words in fleet.waiting()["stuck", task.id] for words in ("too slow", detail))


def test_teams_with_names_in_another_script_do_not_share_a_unit(sqlite_site):
    units = set()
    for team in ("团队", "小组"):
        fleet = Fleet(sqlite_site, roster("ada"), team)
        environment = fleet.environment("ada")
        units.add(command_json("fleet", "install", "--team", team, env=environment)["unit"])

    assert len(units) == 2


def test_install_derives_the_home_and_unit_and_check_finds_their_drift(sqlite_site, tmp_path):
    declared = roster(
        "ada", "bo", agent={"machine": "attic"}, machines={"attic": {"host": "attic.lan"}}
    )
    declared["agents"]["ada"] |= {"persona": "Be terse.", "peers": ["bo"]}
    fleet = Fleet(sqlite_site, declared)

    done = command_json("fleet", "install", "--team", "crew", env=fleet.environment("ada"))

    home, unit = tmp_path / "user/.hermes-fleet/crew/ada", tmp_path / done["unit"]
    assert (done["home"], (home / "SOUL.md").read_text()) == (str(home), "Be terse.\n")
    assert (home / ".env").read_text() == "A2A_PORT=9900\n"
    assert "http://attic.lan:9901" in (home / "config.yaml").read_text()
    assert f'"--home" "{home}"' in unit.read_text()
    assert "sync_agent_" not in unit.read_text()
    command("fleet", "work", "--home", home, "--until-idle")
    assert command_json("fleet", "check", "--home", home)["ok"]

    unit.write_text("")
    config = home / "config.yaml"
    config.write_text(config.read_text().replace("9901", "1") + "display: {skin: mono}\n")
    here = json.loads(command("fleet", "check", "--home", home, "--json", check=False).stdout)
    assert [one["what"].split()[0] for one in here["drift"]] == ["config.yaml", str(unit)]
    everywhere = command("fleet", "check", "--team", "crew", check=False)
    assert (everywhere.returncode, "never checked in" in everywhere.stdout) == (1, True)

    command("fleet", "install", "--team", "crew", env=fleet.environment("ada"))
    assert command_json("fleet", "check", "--home", home)["ok"]
    assert "skin: mono" in config.read_text()


def test_no_home_is_shared_or_taken_over(sqlite_site, tmp_path):
    mine = tmp_path / "mine"
    fleet = fleet_with(sqlite_site, {}, agent={"home": str(mine)})
    mine.mkdir()
    (mine / "SOUL.md").write_text("My own.")
    assert "another agent's home" in until_idle(fleet, check=False).stderr
    assert (mine / "SOUL.md").read_text() == "My own."

    (mine / "SOUL.md").unlink()
    fleet.start("ada")
    wait_for(lambda: fleet.agent("ada").health == "healthy")
    assert "Another `fleet work`" in until_idle(fleet, check=False).stderr
    assert fleet.agent("ada").health == "healthy"


def test_a_manifest_comes_and_goes_whole_and_a_locked_skill_stays(sqlite_site, tmp_path):
    fleet, home = fleet_with(sqlite_site, {}), tmp_path / "user/.hermes-fleet/crew/ada"

    def skills(text, *names):
        return {name: {"files": {"SKILL.md": text}} for name in names}

    def held():
        return {path.parent.name: path.read_text() for path in home.glob("skills/*/SKILL.md")}

    fleet.roll_out("ada", skills=skills("One.", "email", "notes", "old"), rules="version: 1\n")
    until_idle(fleet)
    assert command_json("rules", "check", "--home", home)["ok"]
    fleet.check_in("ada")
    assert "is complete" in command("fleet", "rollout", "promote", "--team", "crew").stdout
    fleet.agents["ada"].call(PUT_SKILL, name="email", files={"SKILL.md": "One."})
    sqlite_site.operator.call(LOCK_SKILL, person="ada", name="email")

    fleet.roll_out("ada", skills=skills("Two.", "email", "notes"))
    fleet.start("ada")
    wait_for(lambda: fleet.status.rollout.running_it)

    assert (held(), (home / "rules.yaml").exists()) == ({"email": "One.", "notes": "Two."}, False)
    refused = command("fleet", "rollout", "promote", "--team", "crew", check=False)
    assert "A lock keeps email" in refused.stderr
    command("fleet", "rollout", "rollback", "--team", "crew")
    wait_for(lambda: (home / "IDENTITY_HASH").exists())
    assert held() == dict.fromkeys(("email", "notes", "old"), "One.")
