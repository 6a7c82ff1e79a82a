"""The orchestrator's home is its own, and a working Hermes home."""

import json
import stat

import pytest

from sync_hermes.api.registry import A2A_SKILLS
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.hermes.install import install
from sync_hermes.surfaces.orchestrator.hermes_files import skill_name
from sync_hermes.surfaces.orchestrator.home import OrchestratorHome
from tests.support.hermes import Hermes
from tests.support.scripted_model import scripted_model

URL, KEY = "http://127.0.0.1:8420", "sync_service_first"
SCAN = """
import json, os, pathlib
from tools.skills_guard import scan_skill
from tools.skills_tool import skill_view
skills = pathlib.Path(os.environ["HERMES_HOME"], "skills").iterdir()
print(json.dumps({
    one.name: [len(scan_skill(one, source="community").findings), json.loads(skill_view(one.name))]
    for one in skills
}))
"""


@pytest.fixture(autouse=True)
def _own_user(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def home():
    home = OrchestratorHome.at(None)
    home.write(URL, KEY, "k1", "https://ask.example.com/")
    return home


def append(path, text):
    path.write_text(path.read_text() + text)


def test_a_new_home_is_private_and_reads_back(home, tmp_path):
    setup = home.read()
    assert home.folder == tmp_path / ".hermes-sync"
    assert (setup.service_url, setup.service_key, setup.key_id) == (URL, KEY, "k1")
    assert (setup.public_url, setup.run_seconds) == ("https://ask.example.com", 90)
    assert KEY not in repr(setup)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (home.folder, home.env)] == [0o700, 0o600]


def test_a_new_key_keeps_what_the_owner_set(home):
    append(home.settings, "max_turns: 5  # Enough.\n")
    append(home.env, "OPENROUTER_API_KEY=mine")
    home.hermes_config.write_text("model: mine\n")
    assert home.key_id_before() == "k1"
    home.write(URL, "sync_service_second", "0123", None)
    setup = home.read()
    assert (setup.key_id, setup.max_turns) == ("0123", 5)
    assert setup.public_url == "https://ask.example.com"
    assert "# Enough." in home.settings.read_text()
    assert home.env.read_text() == "SYNC_SERVICE_KEY=sync_service_second\nOPENROUTER_API_KEY=mine"
    assert home.hermes_config.read_text() == "model: mine\n"


@pytest.mark.parametrize("name", [".hermes", "hermes", ".hermes/profiles/team", "link", "link/in"])
def test_a_personal_agents_place_is_refused_even_if_empty(tmp_path, name):
    (tmp_path / "link").symlink_to(tmp_path / ".hermes")
    with pytest.raises(Conflict, match=r"personal Hermes.*--home"):
        OrchestratorHome.at(tmp_path / name).write(URL, KEY, "k1", None)
    assert [path.name for path in tmp_path.iterdir()] == ["link"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("plugins/sync-hermes/plugin.yaml", "", "plugin"),
        ("skills/sync-profile/SKILL.md", "", "skill"),
        (".env", "export SYNC_API_KEY=sync_agent_abc", "SYNC_API_KEY"),
        ("config.yaml", "mcp_servers: {sync: {}}", "MCP server"),
        ("config.yaml", "model: theirs", "config.yaml"),
        ("memories/USER.md", "Likes tea.", "memories"),
        ("sessions/one.json", "{}", "sessions"),
    ],
)
def test_a_home_in_use_is_refused(tmp_path, name, text, cause):
    path = tmp_path / "theirs" / name
    path.parent.mkdir(parents=True)
    path.write_text(text)
    with pytest.raises(Conflict, match=cause):
        OrchestratorHome.at(tmp_path / "theirs").write(URL, KEY, "k1", None)
    assert [one for one in tmp_path.rglob("*") if one.is_file()] == [path]


def test_a_personal_agent_installed_later_stops_it(home):
    # The installer may refuse a home that has the orchestrator's marker.
    aside = home.settings.rename(home.folder / "aside")
    install(Home(home.folder), Connection(URL, "sync_agent_abc"), None)
    aside.rename(home.settings)
    with pytest.raises(Conflict, match="hermes uninstall"):
        home.read()


def test_a_keyless_home_takes_a_service_key_from_the_environment(home, monkeypatch):
    monkeypatch.setenv("SYNC_SERVICE_KEY", "sync_service_hosted")
    assert home.read().service_key == KEY
    home.write(URL, None, None, None)
    assert home.read().service_key == "sync_service_hosted"
    for key, cause in [("sync_agent_a", "personal"), ("sync_human_a", "personal"), ("", "is no")]:
        monkeypatch.setenv("SYNC_SERVICE_KEY", key)
        with pytest.raises(Invalid, match=cause):
            home.read()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("max_turns: 0", "max_turns"),
        ("run_seconds: .nan", "run_seconds"),
        ("max_turn: 3", "no such setting"),
        ("hermes: /no/hermes", "is no command"),
        ("environment: {SYNC_SERVICE_KEY: }", "cannot be given"),
        ("oops: [", "not valid YAML near line"),
    ],
)
def test_a_malformed_home_names_its_fault(home, line, cause):
    append(home.settings, line)
    with pytest.raises(Invalid, match=cause):
        home.read()


def test_a_missing_home_names_the_command(tmp_path):
    absent = OrchestratorHome.at(tmp_path / "absent")
    assert absent.key_id_before() is None
    with pytest.raises(NotFound, match="orchestrator init"):
        absent.read()


def test_hermes_is_found_on_the_path_and_named_variables_are_passed(home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PASSED", "on")
    append(home.settings, "environment: {PASSED: , UNSET: , GIVEN: 1}")
    assert home.read().hermes is None
    (tmp_path / "hermes").touch(0o755)
    assert home.read().hermes == tmp_path / "hermes"
    assert home.read().environment == {"PASSED": "on", "GIVEN": "1"}


def test_the_real_hermes_passes_and_loads_every_skill(home, tmp_path):
    with scripted_model() as model:
        hermes = Hermes(tmp_path / "scratch", model)
        hermes.home = home.folder
        found = json.loads(hermes.run("python", "-c", SCAN).stdout)
    assert len(found) == 10
    for skill_id, operation in A2A_SKILLS.items():
        findings, view = found[skill_name(skill_id)]
        assert findings == 0
        assert operation.tool_name in view["content"]
