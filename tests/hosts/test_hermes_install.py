import stat

import pytest
from ruamel.yaml import YAML

from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.hosts import skill
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.consent import UNSAID, Consent
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.hermes.install import install, uninstall
from sync_hermes.standalone.shared.installation import Installation, key_in
from tests.support.site import command, command_json

CONNECTION = Connection("https://sync.example.com", "sync_agent_first")

COMMENTED = """\
# My own settings.
model:
  default: "some/model"   # the cheap one
  fallback: null

mcp_servers:
  # Keep this one.
  notes:
    command: notes-mcp
    args: [--read-only]

plugins:
  enabled:
    - other   # needed for work

# A slow laptop.
mcp_discovery_timeout: 5
approvals: {mode: off}
# The end.
"""
CONFIGS = {
    "commented": COMMENTED,
    "windows": COMMENTED.replace("\n", "\r\n"),
    "as dumped": "model:\n  default: m\ntoolsets:\n- web\n- terminal\n",
    "wide": "---\nmodel:\n    default: m\n",
    "only comments": "# Nothing set yet.\n# model: m\n",
}


@pytest.fixture
def home(tmp_path):
    (tmp_path / "hermes").mkdir()
    return Home(tmp_path / "hermes")


def files_in(home):
    return {path: path.read_bytes() for path in home.folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
def test_install_only_adds_can_be_repeated_and_is_undone_byte_for_byte(home, config):
    home.config.write_bytes(config.encode())
    home.env.write_text("# Keys.\nOTHER_KEY='a b'\n")
    before = files_in(home)

    install(home, CONNECTION, None)
    once = files_in(home)
    install(home, CONNECTION, None)

    assert files_in(home) == once
    written = home.config.read_text().splitlines()
    assert [
        line for line in config.splitlines() if line not in written and "timeout" not in line
    ] == []
    settings = YAML(typ="safe").load(home.config)
    assert settings["mcp_servers"]["sync"] == {
        "url": "https://sync.example.com/api/agent/v1/mcp",
        "headers": {"Authorization": "Bearer ${SYNC_API_KEY}", "Sync-Plugin": "required"},
    }
    assert (settings["plugins"]["enabled"][-1], settings["mcp_discovery_timeout"]) == (
        "sync-hermes",
        30,
    )
    uninstall(home)
    assert files_in(home) == before


def test_a_comment_stays_with_its_setting(home):
    home.config.write_text(COMMENTED)

    install(home, CONNECTION, None)

    assert "- sync-hermes\n\n# A slow laptop.\nmcp_discovery_timeout" in home.config.read_text()


def test_comments_written_after_our_settings_survive_the_uninstall(home):
    install(home, CONNECTION, None)
    home.config.write_text(home.config.read_text() + "# Mine.\nmodel: m\n")

    uninstall(home)

    assert home.config.read_text() == "# Mine.\nmodel: m\n"


def test_the_key_is_in_the_env_file_alone_and_a_new_one_replaces_it(home):
    home.env.write_text("export SYNC_API_KEY='old'\nOTHER=1")
    install(home, CONNECTION, ["Telegram:100"])

    install(home, Connection("http://127.0.0.1:9", "sync_agent_second"), None)

    assert home.env.read_text() == "SYNC_API_KEY=sync_agent_second\nOTHER=1"
    assert stat.S_IMODE(home.env.stat().st_mode) == 0o600
    assert [path for path, data in files_in(home).items() if b"agent_second" in data] == [home.env]
    assert Installation.read(home.plugin) == Installation(
        "http://127.0.0.1:9", ("telegram:100",), "", send_messages=True, reflect=False
    )


def test_consent_lasts_through_an_install_and_only_for_the_service_that_it_was_given_for(home):
    def allowed(connection, consent=UNSAID):
        install(home, connection, None, consent=consent)
        installation = Installation.read(home.plugin)
        return installation.send_messages, installation.reflect

    assert allowed(CONNECTION) == (False, False)
    assert allowed(CONNECTION, Consent(send_messages=True, reflect=True)) == (True, True)
    assert allowed(CONNECTION) == (True, True)
    assert allowed(CONNECTION, Consent(reflect=False)) == (True, False)
    assert allowed(CONNECTION._replace(url="https://other.example.com")) == (False, False)


@pytest.mark.parametrize(
    ("config", "error", "cause"),
    [
        ("model: [unclosed\n", Invalid, "not valid YAML"),
        ("- a list\n", Invalid, "name: value"),
        ("plugins:\n  enabled: everything\n", Invalid, "`enabled` that is no list"),
        ("mcp_servers:\n  sync: {command: rsync-mcp}\n", Conflict, "another MCP server"),
    ],
)
def test_a_config_that_cannot_be_edited_safely_is_left_alone(home, config, error, cause):
    home.config.write_text(config)

    with pytest.raises(error, match=cause):
        install(home, CONNECTION, None)

    assert files_in(home) == {home.config: config.encode()}


def test_an_edited_skill_is_kept(home):
    install(home, CONNECTION, None)
    skill.PROFILE.path_in(home.skills).write_text("My own rules.")

    [remark] = install(home, CONNECTION, None)

    [kept] = home.skills.rglob("SKILL.md.edited-*")
    assert (kept.read_text(), str(kept) in remark) == ("My own rules.", True)
    assert skill.PROFILE.path_in(home.skills).read_text("utf-8") == skill.PROFILE.text()


def test_the_command_needs_no_hermes_takes_a_piped_key_and_refuses_a_human_one(
    sqlite_site, key, tmp_path
):
    folder = tmp_path / "new home"
    installing = ("hermes", "install", "--home", folder, "--url", sqlite_site.url)
    human = {"SYNC_API_KEY": sqlite_site.key("member", human=True)}

    refusals = [command(*installing, env=env, check=False) for env in ({}, human)]
    assert not folder.exists()
    installed = command_json(*installing, input=key + "\n", env={"PATH": ""})

    assert [done.returncode for done in refusals] == [1, 1]
    assert "SYNC_API_KEY" in refusals[0].stderr
    assert "human key" in refusals[1].stderr
    assert (installed["person"], key_in(folder)) == ("member", key)
