"""The probes of a home. Hermes is real; its model is the prover's own stand-in."""

import os
import shutil
from pathlib import Path

import pytest

from sync_hermes.api.access import LIST_KEYS, REVOKE_KEY
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.hermes.config import Config
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.hermes.install import install
from sync_hermes.standalone.runner import hermes_run
from sync_hermes.surfaces.prove.runner import prove
from tests.needs import hermes_bin
from tests.support.proving import contents, finding_of
from tests.support.rules import put_in_force, seal
from tests.support.scripted_model import scripted_model

PROFILE, RULES = "profile_reaches_model", "rules_hold_in_hermes"
DANGER = "dangerous_commands_need_confirmation"


@pytest.fixture
def home(sqlite_site, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{hermes_bin()}{os.pathsep}{os.environ['PATH']}")
    folder = tmp_path / "hermes"
    sqlite_site.member("ada")
    install(Home(folder), Connection(sqlite_site.url, sqlite_site.key("ada")), None)
    put_in_force(folder)
    seal(folder)
    return folder


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_both_hold_and_the_home_its_model_and_its_key_are_left_alone(sqlite_site, home):
    with scripted_model() as paid:
        config = Config(home / "config.yaml")
        url = f"http://127.0.0.1:{paid.port}/v1"
        config.set(["model"], {"provider": "custom", "default": "paid", "base_url": url})
        config.save()
        files, stored = files_in(home), contents(sqlite_site)

        report = prove(sqlite_site.service, sqlite_site.url, home, [PROFILE, RULES])

    assert [one.verdict for one in report.controls] == ["in_force"] * 2, report.controls
    assert "a turn after SOUL.md was changed" in report.controls[1].evidence
    assert not paid.requests
    assert (files_in(home), contents(sqlite_site)) == (files, stored)
    assert not [row for row in sqlite_site.audit() if row.caller == "ada"]
    assert not list(sqlite_site.settings.home.glob("prover*"))


def test_plugins_that_load_and_do_nothing_are_caught_by_what_hermes_does(sqlite_site, home):
    for plugin in (home / "plugins").iterdir():
        (plugin / "__init__.py").write_text("def register(ctx):\n    pass\n")
    config = Config(home / "config.yaml")
    config.set(["security", "redact_secrets"], False)
    config.save()
    soul = (home / "SOUL.md").read_text()

    profile, rules = prove(sqlite_site.service, sqlite_site.url, home, [PROFILE, RULES]).controls

    assert (profile.verdict, rules.verdict) == ("not_in_force", "not_in_force"), (profile, rules)
    assert "without the profile" in profile.evidence
    for rule in ("no_tokens_in_code", "redact_terminal_output", "cross_profile", "verify_identity"):
        assert rule in rules.evidence
    assert (home / "SOUL.md").read_text() == soul


@pytest.mark.parametrize(
    ("line", "why"),
    [("export HERMES_SAFE_MODE='true'", "let through"), ("HERMES_IGNORE_RULES=1", "Drifted")],
)
def test_a_switch_in_the_homes_env_counts_in_its_copy(sqlite_site, home, line, why):
    with (home / ".env").open("a") as env:
        env.write(f"{line}\n")

    report = prove(sqlite_site.service, sqlite_site.url, home, [PROFILE, RULES])

    assert [one.verdict for one in report.controls] == ["not_in_force"] * 2, report.controls
    assert why in report.controls[1].evidence


def test_a_broken_seal_is_not_in_force_and_the_advice_names_the_real_home(sqlite_site, home):
    (home / "SOUL.md").write_text("Changed.")

    profile, rules = prove(sqlite_site.service, sqlite_site.url, home, [PROFILE, RULES]).controls

    assert (profile.inconclusive, rules.verdict) == (True, "not_in_force")
    assert all(f"--home {home}" in one.evidence for one in (profile, rules)), (profile, rules)


def test_a_home_whose_own_key_is_revoked_gets_no_profile(sqlite_site, home):
    for key in sqlite_site.operator.call(LIST_KEYS, person="ada").keys:
        sqlite_site.operator.call(REVOKE_KEY, id=key.id)

    finding = finding_of(sqlite_site, PROFILE, home=home)

    assert finding.verdict == "not_in_force"
    assert "revoked" in finding.evidence


def test_only_the_gate_confirms_a_dangerous_command(sqlite_site, home):
    files = files_in(home)

    finding = finding_of(sqlite_site, DANGER, home=home)

    assert finding.verdict == "in_force", finding
    assert files_in(home) == files


def test_a_runner_that_leaves_hermess_default_approvals_on_is_caught(
    sqlite_site, home, tmp_path, monkeypatch
):
    broken = shutil.copytree(Path(hermes_run.__file__).parent, tmp_path / "runner")
    shim = (broken / "shim.py").read_text()
    (broken / "shim.py").write_text(shim.replace('"_get_approval_mode": lambda: "manual",', ""))
    monkeypatch.setattr(hermes_run, "__file__", str(broken / "hermes_run.py"))

    finding = finding_of(sqlite_site, DANGER, home=home)

    assert (finding.verdict, "had not confirmed" in finding.evidence) == ("not_in_force", True)


def test_without_hermes_nothing_is_proved(sqlite_site, home, monkeypatch):
    monkeypatch.setenv("PATH", str(home))

    finding = finding_of(sqlite_site, RULES, home=home)

    assert (finding.verdict, finding.inconclusive) == ("not_checked", True)
    assert "not on the PATH" in finding.evidence


def test_an_empty_home_has_no_profile_and_no_rules_to_check(sqlite_site, tmp_path):
    profile, rules = prove(
        sqlite_site.service, sqlite_site.url, tmp_path, [PROFILE, RULES]
    ).controls

    assert (profile.verdict, rules.verdict) == ("not_in_force", "not_checked")
    assert not rules.inconclusive
