"""`orchestrator`: set up and run the team's agent, and manage its service keys."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from sync_hermes.core.errors import Conflict
from sync_hermes.core.settings import Settings
from sync_hermes.core.urls import ORCHESTRATOR_PORT, is_loopback, service_url
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Host, Json, Port

group = typer.Typer(name="orchestrator")

OwnHome = Annotated[
    Path | None, typer.Option("--home", help="The orchestrator's home. Default: ~/.hermes-sync.")
]
PublicUrl = Annotated[str | None, typer.Option(help="Where agents reach the orchestrator.")]

_LOCAL_URL = f"http://127.0.0.1:{ORCHESTRATOR_PORT}"


@group.command()
def init(
    url: Annotated[str, typer.Option(help="The service, as the orchestrator reaches it.")],
    home: OwnHome = None,
    public_url: PublicUrl = None,
    keyless: Annotated[
        bool,
        typer.Option(
            "--keyless", help="Make no key, for a host that sets SYNC_SERVICE_KEY itself."
        ),
    ] = False,
    as_json: Json = False,
) -> None:
    """Write the orchestrator's home, with a new service key. For the operator.

    From then on, agent keys reach relevant voices, capture, outcomes, history and trust only
    through it. Run it again to replace the key, or to change an address.
    """
    from sync_hermes.api.orchestrators import REGISTER_ORCHESTRATOR, REVOKE_ORCHESTRATOR
    from sync_hermes.surfaces.orchestrator.home import OrchestratorHome

    at, url, key_id = OrchestratorHome.at(home), service_url(url), None
    at.check_is_free()
    address = service_url(public_url or at.public_url_before() or _LOCAL_URL)
    _warn_if_silent(url)
    if keyless and (held := at.key_id_before()):
        raise Conflict(f"This home holds the key {held}. Name a new folder for a keyless one.")
    if keyless:
        at.write(url, None, None, public_url)
    else:
        with connect() as client:
            issued = client.call(REGISTER_ORCHESTRATOR, url=address, replaces=at.key_id_before())
            try:
                at.write(url, issued.key, key_id := issued.id, public_url)
            except BaseException:  # Otherwise agents are sent to an orchestrator with no key.
                client.call(REVOKE_ORCHESTRATOR, id=issued.id)
                raise
    if as_json:
        facts = {"home": str(at.folder), "id": key_id, "service_url": url, "url": address}
        return print(json.dumps(facts, indent=2))
    return output.say(
        f"Wrote the orchestrator's home in {at.folder}. Agents are sent to {address}.\n"
        f"  sync-hermes orchestrator serve --home {at.folder}\n"
        "Each person then runs `sync-hermes hermes install` again."
    )


@group.command()
def serve(
    home: OwnHome = None,
    host: Host = "127.0.0.1",
    port: Port = ORCHESTRATOR_PORT,
    public_url: PublicUrl = None,
) -> None:
    """Answer other agents over A2A. It needs only its home, and the service."""
    # The A2A SDK reads this on import. Without it, the SDK traces every call.
    os.environ["OTEL_INSTRUMENTATION_A2A_SDK_ENABLED"] = "false"
    from sync_hermes.core.language.embedder import Embedder
    from sync_hermes.core.sockets import listen
    from sync_hermes.surfaces.http.addresses import Addresses
    from sync_hermes.surfaces.orchestrator import server
    from sync_hermes.surfaces.orchestrator.home import OrchestratorHome
    from sync_hermes.surfaces.orchestrator.reasoning import Reasoner

    at = OrchestratorHome.at(home)
    setup = at.read()
    settings = Settings.from_environment()
    reasoner, embedder = Reasoner(at, setup), Embedder(settings.model_dir)
    public_url = service_url(public_url) if public_url else setup.public_url
    with listen(host, port) as listener:
        local_url = Addresses(host).local_url(listener.getsockname()[1])
        output.remark(f"Answering at {public_url or local_url}, from {setup.service_url}")
        if not public_url and local_url != _LOCAL_URL:
            output.remark(f"Agents are sent to {_LOCAL_URL}, until `init` gets a --public-url.")
        _warn_if_silent(setup.service_url)
        if not reasoner.is_ready:
            output.remark(f"Open questions need Hermes, and a model in {at.hermes_config}.")
        server.serve(at, embedder, reasoner, listener, public_url, settings.monitoring)


@group.command("list")
def list_orchestrators(as_json: Json = False) -> None:
    """List the tenant's service keys. For the operator."""
    from sync_hermes.api.orchestrators import LIST_ORCHESTRATORS

    with connect() as client:
        found = client.call(LIST_ORCHESTRATORS)
    if as_json:
        return output.print_json(found)
    return output.table(
        ("Id", "Address", "Created (UTC)", "Revoked"),
        ((one.id, one.url, one.created_at, one.revoked_at) for one in found.orchestrators),
        empty="No orchestrator. Make one with `sync-hermes orchestrator init`.",
    )


@group.command()
def revoke(
    key_id: Annotated[str, typer.Argument(metavar="ID", help="From `orchestrator list`.")],
    as_json: Json = False,
) -> None:
    """Revoke a service key, at once. With none left, agents call directly again."""
    from sync_hermes.api.orchestrators import REVOKE_ORCHESTRATOR

    with connect() as client:
        revoked = client.call(REVOKE_ORCHESTRATOR, id=key_id)
    if as_json:
        return output.print_json(revoked)
    return output.say(f"Revoked the service key {revoked.id}, of {revoked.url}.")


def _warn_if_silent(url: str) -> None:
    """Warns if no service answers. That is not an error, since it may be started later."""
    import httpx2

    try:
        httpx2.get(f"{url}/healthz", timeout=5, trust_env=not is_loopback(url)).raise_for_status()
    except httpx2.HTTPError:
        output.remark(f"No service answers at {url}. Start `sync-hermes serve`, or mend the URL.")
