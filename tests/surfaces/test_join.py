"""`team invite` and `join`, as commands."""

import json
import re

import pytest
from starlette.applications import Starlette
from starlette.responses import RedirectResponse
from starlette.routing import Route
from typer.testing import CliRunner

from sync_hermes.api.access import REVOKE_KEY
from sync_hermes.api.invites import CREATE_INVITE, LIST_INVITES
from sync_hermes.api.orchestrators import REGISTER_ORCHESTRATOR
from sync_hermes.core.errors import Conflict, Invalid, Unavailable
from sync_hermes.hosts.claude_code.project import Project
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.consent import UNSAID
from sync_hermes.hosts.hermes import install as hermes
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.joining import InHermes, Link
from sync_hermes.standalone.shared.installation import Installation, key_in
from sync_hermes.surfaces.cli.my_team import invites
from tests.support.console import Visitor
from tests.support.site import command, command_json, serving

TOKEN = "sync_invite_" + "0" * 48


@pytest.fixture
def link(sqlite_site):
    site = sqlite_site
    return site.operator.call(CREATE_INVITE, team="crew", person="bo", url=site.url).url


def join(*arguments):
    """Runs `join` in this process, so that a refusal is the result's `exception`."""
    return CliRunner().invoke(invites.commands, list(map(str, arguments)))


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_join_sets_up_the_agent_and_leaves_it_no_way_into_the_console(sqlite_site, tmp_path):
    site, laptop = sqlite_site, tmp_path / "laptop"
    site.member("ada", "admin")
    site.operator.call(REGISTER_ORCHESTRATOR, url="http://127.0.0.1:8421")
    as_ada = {"SYNC_URL": site.url, "SYNC_API_KEY": site.key("ada", human=True)}
    link = command("team", "invite", "crew", "bo", env=as_ada).stdout.strip()
    home = Home(laptop / "hermes")
    bare = {"HOME": str(laptop), "SYNC_HOME": str(laptop / "store"), "PATH": ""}

    joined = command_json("join", link, "--home", home.folder, env=bare)

    assert (joined["person"], joined["team"]) == ("bo", "crew")
    assert list(laptop.iterdir()) == [home.folder]
    assert Installation.read(home.plugin) == Installation(
        site.url, (), "http://127.0.0.1:8421", send_messages=True, reflect=False
    )
    key, written = key_in(home.folder), b"\n".join(files_in(laptop).values()).decode()
    assert set(re.findall(r"sync_[a-z]+_[0-9a-f]{48}", written)) == {key}
    assert key not in json.dumps(joined)
    identity = site.http(key).get("/me").json()
    assert (identity["person"], identity["kind"]) == ("bo", "agent")

    site.clock.advance(2 * 86_400)
    bo = Visitor(site)
    assert "Keep a way in" in bo.http.post(joined["console_url"], follow_redirects=True).text
    site.operator.call(REVOKE_KEY, id=joined["key_id"])
    assert bo.is_signed_in
    assert Visitor(site).http.post(joined["console_url"]).status_code == 401


@pytest.mark.parametrize(
    ("flag", "files"),
    [
        (
            "--home",
            {
                "config.yaml": "plugins: [",
                "orchestrator.yaml": "",
                "plugins": "a file",
                "skills": "a file",
                ".env": "SYNC_API_KEY=anothers\n",
            },
        ),
        (
            "--project",
            {
                ".mcp.json": '{"mcpServers": {"sync": {"command": "other"}}}',
                ".claude/settings.local.json": '{"env": {"SYNC_API_KEY": "anothers"}}',
            },
        ),
    ],
)
def test_a_bad_folder_spends_nothing_and_a_key_is_replaced_only_when_asked(
    sqlite_site, link, tmp_path, flag, files
):
    for number, (name, text) in enumerate(files.items()):
        folder = tmp_path / str(number)
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text)

        refused = join(link, flag, folder)

        assert isinstance(refused.exception, Conflict | Invalid), name
        assert "not spent" in refused.stderr
        assert files_in(folder) == {folder / name: text.encode()}

    assert join(link, flag, folder, "--replace").exit_code == 0
    key = key_in(folder) if flag == "--home" else Project(folder).key()
    assert sqlite_site.http(key).get("/me").json()["person"] == "bo"
    assert not Home.at(None).folder.exists()


def test_a_failed_install_still_leaves_a_way_in(sqlite_site, link, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(hermes, "replace_file", full_disk)

    failed = join(link, "--json")

    assert (failed.exit_code, failed.stdout) == (1, "")
    bo = Visitor(sqlite_site)
    bo.http.post(re.findall(r"http://\S+/sign-in/\S+", failed.stderr)[0])
    assert bo.is_signed_in


def test_join_follows_no_redirect(sqlite_site, link):
    site = sqlite_site

    def onward(request):
        return RedirectResponse(site.url + request.url.path)

    with serving(Starlette(routes=[Route("/{path:path}", onward)])) as url:
        refused = join(link.replace(site.url, url))

    assert isinstance(refused.exception, Unavailable)
    assert "307" in str(refused.exception)
    assert site.operator.call(LIST_INVITES, team="crew").total == 1


def test_a_link_is_read_as_people_paste_it():
    whole = f"https://sync.example.com/join/{TOKEN}"

    for pasted in (f" {whole}\n", f"<{whole}>", f"{whole}/", f"{whole}.", f"{whole}?from=mail"):
        assert Link.read(pasted) == ("https://sync.example.com", TOKEN)
    for wrong in ("", TOKEN, whole[:-1], whole.replace("https", "file"), "x" * 100_000):
        with pytest.raises(Invalid) as refusal:
            Link.read(wrong)
        assert TOKEN[:-1] not in str(refusal.value)
    urls = ("http://sync.example.com", "https://sync.example.com", "http://127.0.0.1:8420")
    assert [Link(url, TOKEN).is_in_the_clear for url in urls] == [True, False, False]


def test_an_orchestrator_on_the_services_loopback_is_not_given_the_key(tmp_path, monkeypatch):
    monkeypatch.setattr("sync_hermes.hosts.joining.keep", lambda *_: [])  # It would call that host.
    place = InHermes(Home(tmp_path), "http://127.0.0.1:8421")

    [remark] = place.install(Connection("https://sync.example.com", "a-key"), UNSAID)

    assert "--orchestrator" in remark
    assert Installation.read(place.home.plugin).orchestrator == ""
