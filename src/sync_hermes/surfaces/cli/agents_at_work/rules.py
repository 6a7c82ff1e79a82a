"""`rules`: write, apply, seal and inspect the rules that a Hermes Agent works under."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sync_hermes.core.errors import NotFound
from sync_hermes.core.text import listed
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.options import HermesHome, Json, Limit

if TYPE_CHECKING:
    from sync_hermes.standalone.rules_plugin.places import Places
    from sync_hermes.standalone.rules_plugin.project.survey import Survey

group = typer.Typer(name="rules")


@group.command()
def init(home: HermesHome = None, as_json: Json = False) -> None:
    """Write a commented rules.yaml with the defaults.

    It also writes a SOUL.md if there is none.
    """
    from sync_hermes.hosts.rules import applying

    places = _places(home)
    written = applying.init(places)
    if as_json:
        return _print_json(rules=str(places.rules), written=written)
    kept = "" if places.rules.name in written else f"Kept {places.rules}. "
    wrote = f"Wrote {listed(written)} in {places.home}. " if written else ""
    return output.say(
        f"{kept}{wrote}Read both, then run `sync-hermes rules apply` and `rules seal`."
    )


@group.command()
def apply(
    home: HermesHome = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the diff.")] = False,
    as_json: Json = False,
) -> None:
    """Put the rules into force, and show what changed.

    It sets Hermes's own options, and enables our plugin for the other rules.
    """
    from sync_hermes.hosts.rules import applying, sealing
    from sync_hermes.standalone.rules_plugin.seal import fault_in

    places = _places(home)
    if not dry_run:
        sealing.check_not_the_agent(places)
    applied = applying.apply(places, dry_run=dry_run)
    if as_json:
        return _print_json(**applied._asdict(), dry_run=dry_run)
    output.diff(applied.diff)
    if applied.rules:
        output.say(f"Changed for the plugin: {listed(applied.rules)}.")
    if dry_run:
        return output.say("This was a dry run: nothing was changed.")
    if applied.diff or applied.plugin_changed:
        output.say("Applied. Restart Hermes, and its gateway if one runs.")
    else:
        output.say("Applied, from the next turn." if applied.rules else "All was in force already.")
    if not places.seal.exists():
        return output.say("It is not sealed. Read SOUL.md and run `sync-hermes rules seal`.")
    return output.say(fault) if (fault := fault_in(places, was_sealed=True)) else None


@group.command()
def check(home: HermesHome = None, as_json: Json = False) -> None:
    """Show how each rule is enforced.

    Hermes enforces it, our plugin does, it is only advice, or it has drifted. Exits 1 if any has
    drifted.
    """
    from sync_hermes.hosts.rules import checking

    checked = checking.check(_places(home))
    ok = all(one.status is not checking.Status.DRIFTED for one in checked)
    if as_json:
        _print_json(ok=ok, rules=[one._asdict() for one in checked])
    else:
        output.table(("Rule", "Status", "How"), checked)
    if not ok:
        output.remark("Some rules have drifted, and do not hold as they are written.")
        raise typer.Exit(1)


@group.command()
def seal(home: HermesHome = None, as_json: Json = False) -> None:
    """Accept SOUL.md and the rules as they are. After a change to either, Hermes will not work."""
    from sync_hermes.core.clock import system_clock
    from sync_hermes.hosts.rules import checking, sealing

    places = _places(home)
    accepted = sealing.diff(places) if places.seal.exists() else ""
    made = sealing.seal(places, system_clock())
    if as_json:
        return _print_json(identity_hash=made.identity_hash, diff=accepted)
    output.diff(accepted)
    output.say(f"Sealed. IDENTITY_HASH {made.identity_hash}")
    if any(one.status is checking.Status.DRIFTED for one in checking.check(places)):
        output.say("Not all of these rules are in force yet. Run `sync-hermes rules apply`.")
    return None


@group.command()
def diff(home: HermesHome = None, as_json: Json = False) -> None:
    """Show how SOUL.md and the rules differ from what was sealed."""
    from sync_hermes.hosts.delegation.escaping import escape_invisible
    from sync_hermes.hosts.rules import sealing
    from sync_hermes.standalone.rules_plugin.seal import Seal

    places = _places(home)
    text, sealed = sealing.diff(places), Seal.read(places)
    changed = [path.name for path in sealed.changed_in(places)] if sealed else None
    if as_json:
        return _print_json(changed=changed, diff=text)
    if text:
        # Escape invisible characters: a terminal would hide them, but a model would read them.
        return output.diff(escape_invisible(text))
    unseen = changed and f"Only the line ends or the encoding of {listed(changed)} differ."
    return output.say(unseen or "Nothing has changed since the seal.")


@group.command()
def boot(home: HermesHome = None, as_json: Json = False) -> None:
    """Go through the home's start, step by step, with no model. Exits 1 unless it is ready."""
    from sync_hermes.hosts.rules import booting

    steps = booting.boot(_places(home))
    if as_json:
        _print_json(ready=steps[-1].ok, steps=[step._asdict() for step in steps])
    else:
        output.table(
            ("Step", "", "Found"), ((n, "ok" if ok else "FAILED", d) for n, ok, d in steps)
        )
    if failed := [step for step in steps if not step.ok]:
        output.remark(f"Not ready: {failed[0].detail}")
        raise typer.Exit(1)


@group.command()
def log(home: HermesHome = None, limit: Limit = 50, as_json: Json = False) -> None:
    """List what the rules blocked, refused, converted or undid.

    The newest comes first.
    """
    from sync_hermes.standalone.rules_plugin import journal

    entries = journal.entries(_places(home).block_log)[::-1][: max(limit, 0)]
    if as_json:
        return _print_json(entries=entries)
    return output.table(
        ("When", "Rule", "Action", "Agent", "Tool", "Why"),
        ([one.get(f) for f in ("at", "rule", "action", "agent", "tool", "why")] for one in entries),
        empty="No rule has had to step in.",
    )


@group.command()
def remove(home: HermesHome = None, as_json: Json = False) -> None:
    """Take out the plugin and its fallback. The rules, seal, logs and other options stay."""
    from sync_hermes.hosts.rules import applying, sealing

    places = _places(home)
    sealing.check_not_the_agent(places)
    removed = applying.remove(places)
    if as_json:
        return _print_json(diff=removed)
    output.diff(removed)
    return output.say("The plugin is out. Restart Hermes, and its gateway if one runs.")


def _places(home: HermesHome) -> "Places":
    from sync_hermes.hosts.hermes.home import Home
    from sync_hermes.standalone.rules_plugin.places import Places

    return Places(Home.at(home).folder.absolute())


def _print_json(**fields: object) -> None:
    print(json.dumps(fields, indent=2))


@group.command("context")
def show_context(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The working folder.")] = Path(),
    home: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="Take the depth and the most files from its rules."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show what an agent is told about a folder.

    That is the folder's conventions, commands and context.
    """
    from sync_hermes.standalone.rules_plugin.places import Places
    from sync_hermes.standalone.rules_plugin.project import wording
    from sync_hermes.standalone.rules_plugin.project.survey import Scope, survey
    from sync_hermes.work.rules.rules_file import defaults, read_rules

    if not (folder := folder.expanduser()).is_dir():
        raise NotFound(f"There is no folder {folder}. Name the one that the agent works in.")
    rules = read_rules(Places(home.expanduser())) if home else defaults()
    bounds = rules["project.depth"], rules["project.most_files"]
    found = survey(Scope(folder.resolve(), *bounds, personal=True))
    if as_json:
        print(json.dumps(_described(found), indent=2))
        return
    sections = wording.sections(found, "", conventions=True, context=True)
    output.say("\n\n".join(sections) or f"No project and no conventions in {found.folder}.")
    for rule in ("project.conventions", "project.context"):
        if not rules[rule]:
            output.remark(f"`{rule}` is off in {home}, so its agent is not told that part.")


def _described(found: "Survey") -> dict[str, object]:
    from sync_hermes.standalone.rules_plugin.project.wording import name_of

    return {
        "folder": str(found.folder),
        "root": found.root and str(found.root),
        "project_type": next(iter(found.types), None),
        "project_types": found.types,
        "conventions": [{"path": str(one.path), "text": one.shown} for one in found.conventions],
        "commands": {kind: one.line for kind, one in found.commands.items()},
        "command_sources": {kind: str(one.source) for kind, one in found.commands.items()},
        "files": [name_of(file.path, found) for file in found.files],
        "documents": [
            {"path": name_of(one.path, found), "text": one.shown}
            for one in (*found.instructions, *found.documents)
        ],
        "scripts": {name_of(path, found): one for path, one in found.scripts.items()},
        "dependencies": {name_of(path, found): one for path, one in found.dependencies.items()},
        "left_out": [
            {"path": name_of(path, found), "why": why} for path, why in found.disk.left_out.items()
        ],
    }


@group.command()
def starters(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The project's folder.")] = Path(),
    as_json: Json = False,
) -> None:
    """Write starter task directives in a project's .junie folder. No file is overwritten."""
    from sync_hermes.hosts.rules.starters import STARTERS, write_starters

    folder = folder.expanduser().absolute()
    written, junie = write_starters(folder), folder / ".junie"
    if as_json:
        kept = [name for name in STARTERS if name not in written]
        print(json.dumps({"folder": str(junie), "written": written, "kept": kept}, indent=2))
        return
    for name in STARTERS:
        output.say(f"{'Wrote' if name in written else 'Kept'} {junie / name}")
    if written:
        output.say(
            "Edit them to suit the project. An agent that works there is told what they say."
        )
