"""`delegate remote`: the machines that work may be delegated to, and what each allows."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sync_hermes.core.errors import Invalid
from sync_hermes.core.settings import Settings
from sync_hermes.standalone.contracts.modes import Mode
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.agents_at_work.delegation.shared import Skills, known_remotes
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json

if TYPE_CHECKING:
    from sync_hermes.hosts.delegation.remotes import Remote

group = typer.Typer(name="remote", help="The machines that work may go to. These contact nobody.")


class ApprovedBy(StrEnum):
    PHRASE = "phrase"
    SIGNED = "signed"


def _text(help_: str) -> Any:
    return typer.Option(help=help_, show_default=False)


Name = Annotated[str, typer.Argument(help="Your name for it.")]
Port = Annotated[int | None, _text("Its SSH port.")]
SshConfig = Annotated[Path | None, _text("In place of your own SSH config.")]
InstallSsh = Annotated[str | None, _text("The alias that installs, if --ssh has a forced command.")]
Host = Annotated[str | None, _text("What `hostname` says there. Default: pinned at first contact.")]
User = Annotated[str | None, _text("The user that it runs as. Default: pinned at first contact.")]
Owner = Annotated[str | None, _text("Who approves its work: a handle, if that is signed.")]
Launcher = Annotated[str | None, _text("Hermes's launcher there. Default: `hermes`.")]
HermesHome = Annotated[str | None, _text("Its Hermes home. Default: ~/.hermes.")]
Python = Annotated[str | None, _text("A Python 3.11 or later there. Default: `python3`.")]
WorkerPath = Annotated[str | None, _text("Default: ~/.local/share/sync-hermes-worker.")]
Workspace = Annotated[str | None, _text("Worktrees lie under it. Default: ~/hermes-workspace.")]
AtOnce = Annotated[int | None, _text("Runs beyond this many are queued. Default: 2.")]
Approval = Annotated[ApprovedBy | None, _text("`signed` pins the key of the service at SYNC_URL.")]
ModeOption = Annotated[Mode, typer.Option(case_sensitive=False, metavar="MODE")]
Targets = Annotated[list[str] | None, typer.Option("--target", help="Repeat it for several.")]


@group.command("set", help="Change a remote. What its worker holds needs a new install.")
@group.command("add", help="Add a remote. It allows the target `hermes`, and no skill.")
def put(
    context: typer.Context,
    name: Name,
    ssh: Annotated[str | None, _text("A host, USER@HOST or an alias of your SSH config.")] = None,
    port: Port = None,
    ssh_config: SshConfig = None,
    install_ssh: InstallSsh = None,
    host: Host = None,
    user: User = None,
    owner: Owner = None,
    approval: Approval = None,
    hermes: Launcher = None,
    hermes_home: HermesHome = None,
    python: Python = None,
    worker_path: WorkerPath = None,
    workspace_root: Workspace = None,
    runs_at_once: AtOnce = None,
    as_json: Json = False,
) -> None:
    from sync_hermes.hosts.delegation.remotes import Remote

    remotes, is_new = known_remotes(), context.info_name == "add"
    if is_new and ssh is None:
        raise typer.BadParameter("Name the host.", param_hint="--ssh")
    given = {
        setting: value
        for setting, value in context.params.items()
        if value is not None and setting not in ("name", "approval", "as_json")
    }
    if ssh_config:
        given["ssh_config"] = str(ssh_config.expanduser().absolute())
    if approval:
        given["signer"] = _signer() if approval is ApprovedBy.SIGNED else None
    remote = (Remote.new(name, ssh or "") if is_new else remotes.get(name)).changed(**given)
    (remotes.add if is_new else remotes.save)(remote)
    _show(remote, as_json, changed=True)


@group.command("disallow", help="Take targets or skills out of a mode. With no target, it is off.")
@group.command("allow", help="Allow targets or skills in one mode.")
def allow(
    context: typer.Context,
    name: Name,
    mode: ModeOption,
    targets: Targets = None,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    if not (targets or skills):
        raise typer.BadParameter("Give a --target or a --skill.")
    remotes, allows = known_remotes(), context.info_name == "allow"
    remote = remotes.get(name).allowing(mode, targets or [], skills or [], allow=allows)
    remotes.save(remote)
    _show(remote, as_json, changed=True)


@group.command()
def show(name: Name, as_json: Json = False) -> None:
    """Show a remote, and what it allows."""
    _show(known_remotes().get(name), as_json)


@group.command("list")
def list_remotes(as_json: Json = False) -> None:
    """List the remotes."""
    remotes = known_remotes().all()
    if as_json:
        return output.print_value({"remotes": [_described(one) for one in remotes]})
    return output.table(
        ("Remote", "SSH", "Host", "User", "Owner"),
        ((one.name, one.ssh, one.host, one.user, one.policy.owner) for one in remotes),
        empty="There is none. Add one with `sync-hermes delegate remote add NAME --ssh HOST`.",
    )


@group.command()
def remove(name: Name, as_json: Json = False) -> None:
    """Forget a remote. Its worker and its results stay on it."""
    known_remotes().remove(name)
    return output.print_value({"name": name}) if as_json else output.say(f"Forgot {name}.")


def _signer() -> str:
    from sync_hermes.api.contracts import GET_APPROVAL_KEY

    if not Settings.from_environment().url:
        raise Invalid(
            "Signed approvals need a service that runs as another user, or an agent could sign "
            "them too. Set SYNC_URL and SYNC_API_KEY."
        )
    with connect() as client:
        return client.call(GET_APPROVAL_KEY).public_key


def _described(remote: "Remote") -> dict[str, Any]:
    settings = asdict(remote)
    approval = ApprovedBy.SIGNED if remote.policy.signer else ApprovedBy.PHRASE
    return {**settings.pop("policy"), **settings, "approval": approval}


def _show(remote: "Remote", as_json: bool, *, changed: bool = False) -> None:
    described = _described(remote)
    if as_json:
        return output.print_value(described)
    targets, skills = described.pop("targets"), described.pop("skills")
    output.facts(described)
    output.say()
    allowed = ((m, *(", ".join(it.get(m, ())) for it in (targets, skills))) for m in Mode)
    output.table(("Mode", "Targets", "Skills"), allowed)
    if changed:
        output.say(f"\nNext: sync-hermes delegate deployment-plan --remote {remote.name}")
    return None
