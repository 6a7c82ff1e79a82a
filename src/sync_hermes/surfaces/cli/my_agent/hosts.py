"""`hermes` and `claude-code`: connect an agent to a profile, or disconnect it."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import Invalid, SyncError
from sync_hermes.core.settings import Settings
from sync_hermes.core.urls import is_loopback, service_url
from sync_hermes.hosts.consent import UNSAID, Consent
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.my_agent.consent import (
    Evaluate,
    Reflect,
    SendMessages,
    resolve_consent,
)
from sync_hermes.surfaces.cli.options import HermesHome, Json

if TYPE_CHECKING:
    from sync_hermes.api.access import Identity
    from sync_hermes.hosts.claude_code.project import Project
    from sync_hermes.hosts.connection import Connection
    from sync_hermes.hosts.hermes.home import Home

hermes_group = typer.Typer(name="hermes")
claude_code_group = typer.Typer(name="claude-code")

Url = Annotated[str, typer.Option(envvar="SYNC_URL", help="The service, as the agent reaches it.")]
ProjectFolder = Annotated[
    Path, typer.Option("--project", file_okay=False, help="The folder that you run `claude` in.")
]


@hermes_group.command("install")
def install_in_hermes(
    url: Url,
    home: HermesHome = None,
    owner: Annotated[
        list[str] | None,
        typer.Option(help="Who you are on a gateway, as PLATFORM:USER_ID. Repeat it for several."),
    ] = None,
    orchestrator: Annotated[
        str | None, typer.Option(help="Its URL, if not the one that the service names.")
    ] = None,
    send_messages: SendMessages = None,
    reflect: Reflect = None,
    evaluate: Evaluate = None,
    as_json: Json = False,
) -> None:
    """Connect your Hermes Agent to your profile.

    It sets up the skill, the plugin, the MCP server, the orchestrator and the key. Safe to run
    again. The key comes from SYNC_API_KEY, or the last install, or is asked for.
    """
    from sync_hermes.hosts.hermes.home import Home
    from sync_hermes.standalone.shared.installation import key_in

    at = Home.at(home)
    connection = _connection(url, key_in(at.folder))
    consent = Consent(send_messages, reflect, evaluate)
    identity, remarks = set_up_hermes(at, connection, owner, orchestrator, consent, not as_json)
    _installed(at.folder, connection, identity, remarks, "--home", as_json)


def set_up_hermes(
    at: "Home",
    connection: "Connection",
    owners: list[str] | None = None,
    orchestrator: str | None = None,
    consent: Consent = UNSAID,
    may_ask: bool = False,
) -> tuple["Identity | None", list[str]]:
    """Installs into a Hermes home.

    Returns the key's identity (None if the service did not confirm it) and remarks for the user.
    """
    from sync_hermes.hosts.hermes.install import consent_given, install
    from sync_hermes.hosts.skill_folder import keep

    earlier = consent_given(at, connection.url)
    consent = resolve_consent(consent, earlier, connection.url, has_a_model=True, may_ask=may_ask)
    identity, remarks = _identity(connection)
    address = orchestrator and service_url(orchestrator)
    if address is None and identity:
        address = identity.orchestrator or ""
        if is_loopback(address) and not is_loopback(connection.url):
            remarks.append(
                f"The orchestrator is at {address} on its own host. Give --orchestrator."
            )
            address = None
    remarks += install(
        at, connection, owners, address, partial(keep, at.skills, connection), consent
    )
    return identity, remarks


@hermes_group.command("uninstall")
def uninstall_from_hermes(home: HermesHome = None, as_json: Json = False) -> None:
    """Take out what `install` set up."""
    from sync_hermes.hosts.hermes.home import Home
    from sync_hermes.hosts.hermes.install import uninstall

    at = Home.at(home)
    _removed(at.folder, uninstall(at), as_json)


@claude_code_group.command("install")
def install_in_claude_code(
    url: Url,
    folder: ProjectFolder = Path(),
    send_messages: SendMessages = None,
    as_json: Json = False,
) -> None:
    """Set up the skill, the prompt hook, the MCP server and the key. Safe to run again.

    The key comes from SYNC_API_KEY, or the last install, or is asked for.
    """
    from sync_hermes.hosts.claude_code.project import Project

    project = Project(folder.expanduser().absolute())
    connection = _connection(url, project.key())
    identity, remarks = set_up_claude_code(project, connection, Consent(send_messages), not as_json)
    _installed(project.folder, connection, identity, remarks, "--project", as_json)


def set_up_claude_code(
    project: "Project", connection: "Connection", consent: Consent = UNSAID, may_ask: bool = False
) -> tuple["Identity | None", list[str]]:
    from sync_hermes.hosts.claude_code.install import consent_given, install

    earlier = consent_given(project, connection.url)
    consent = resolve_consent(consent, earlier, connection.url, has_a_model=False, may_ask=may_ask)
    identity, remarks = _identity(connection)
    return identity, remarks + install(project, connection, consent)


@claude_code_group.command("uninstall")
def uninstall_from_claude_code(folder: ProjectFolder = Path(), as_json: Json = False) -> None:
    """Take out what `install` set up."""
    from sync_hermes.hosts.claude_code.install import uninstall
    from sync_hermes.hosts.claude_code.project import Project

    project = Project(folder.expanduser().absolute())
    _removed(project.folder, uninstall(project), as_json)


def _connection(url: str, installed_key: str) -> "Connection":
    from sync_hermes.hosts.connection import Connection

    key = Settings.from_environment().api_key or installed_key
    if not key:
        key = _ask_for_key()
    return Connection.checked(url, key)


def _ask_for_key() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("The agent's key", hide_input=True, err=True))
    if piped := sys.stdin.readline(1_000).strip():
        return piped
    raise Invalid("Set SYNC_API_KEY to an agent key, from `sync-hermes key create PERSON`.")


def _identity(connection: "Connection") -> tuple["Identity | None", list[str]]:
    """Asks the service whose key this is. A failure is only a remark: it may be started later."""
    from contextlib import closing

    from sync_hermes.api.access import GET_IDENTITY
    from sync_hermes.api.client import Client
    from sync_hermes.api.http import HttpTransport

    try:
        with closing(HttpTransport(*connection, seconds=5)) as transport:
            return Client(transport).call(GET_IDENTITY), []
    except SyncError as error:
        return None, [f"Installed, but the agent will have no profile yet. {error}"]


def _installed(
    folder: Path,
    connection: "Connection",
    identity: "Identity | None",
    remarks: list[str],
    flag: str,
    as_json: bool,
) -> None:
    person = identity.person if identity else None
    whose = f"{person}'s profile" if person else "Sync"
    done = (
        f"Set up {whose} in {folder}. Restart the agent, and check the chain with\n"
        f"  sync-hermes doctor {flag} {folder}"
    )
    _report(
        {"folder": str(folder), "url": connection.url, "person": person}, done, remarks, as_json
    )


def _removed(folder: Path, remarks: list[str], as_json: bool) -> None:
    done = f"Sync is out of {folder}. Its key works until `sync-hermes key revoke`."
    _report({"folder": str(folder)}, done, remarks, as_json)


def _report(facts: dict[str, str | None], done: str, remarks: list[str], as_json: bool) -> None:
    for remark in remarks:
        output.remark(remark)
    if as_json:
        print(json.dumps({**facts, "remarks": remarks}, indent=2))
    else:
        output.say(done)
