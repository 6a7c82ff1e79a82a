"""The only code that creates skill versions and proposals. Callers hold `store.lock_person`."""

from sqlalchemy import func, insert, select

from sync_hermes.access.call import Call
from sync_hermes.api import skills as api
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.core.errors import Conflict, Invalid, TooLarge
from sync_hermes.core.ids import new_id, sha256_of_json
from sync_hermes.standalone.shared.skills import files as rules
from sync_hermes.standalone.shared.skills.files import Files, Manifest, manifest_of
from sync_hermes.work.skills import diffs, store
from sync_hermes.work.skills.store import SkillRow
from sync_hermes.work.skills.tables import proposals, versions

MAX_OPEN_PROPOSALS = 100


def author_of(call: Call, as_agent: bool) -> api.Author:
    """Returns who is making a change. A person may act as an agent, but never the reverse."""
    if call.caller.service_key_id:
        return api.Author.ORCHESTRATOR
    return (
        api.Author.AGENT if as_agent or call.caller.kind is CallerKind.AGENT else api.Author.PERSON
    )


def put_skill(call: Call, new: api.SkillChange) -> api.SkillChanged:
    files = _checked(new)
    store.lock_person(call)
    found = store.tracked(call, new.name) if new.delete else store.find(call, new.name)
    skill = found or store.create(call, new.name)
    now = store.manifest_at(call, skill, skill.version)
    if new.executable is None:
        files = {
            path: file._replace(executable=now.get(path, "").endswith("x"))
            for path, file in files.items()
        }
    if (version := _version_holding(call, skill, manifest_of(files), new.adopt)) is not None:
        summary = f"Version {version} of {skill.name} has these files already."
        return api.SkillChanged(status="applied", summary=summary, version=version, diff="")
    if new.category and not skill.version:
        skill = store.change(call, skill, category=new.category)
    base = skill.version if new.base_version is None else new.base_version
    return write(
        call, skill, files, new.reason, base, only_propose=new.propose, as_agent=new.as_agent
    )


def write(
    call: Call,
    skill: SkillRow,
    files: Files,
    reason: str,
    base: int,
    *,
    only_propose: bool,
    as_agent: bool = False,
) -> api.SkillChanged:
    author, manifest = author_of(call, as_agent), manifest_of(files)
    held_by = None if author is api.Author.PERSON else _lock_against(call, skill, files)
    if not (only_propose or held_by) and base != skill.version:
        raise Conflict(
            f"{skill.name} has moved on from version {base} to {skill.version}, so nothing was "
            "changed. Make your change to that version."
        )
    store.save_contents(call, files)
    if not (only_propose or held_by):
        return add_version(call, skill, manifest, author, reason)
    before = store.manifest_at(call, skill, base)
    changed = store.changed_files(call, before, manifest)
    if not diffs.is_shown_whole(*changed):
        raise TooLarge("Nothing was proposed: its diff is too long to show whole. Change less.")
    proposal = _propose(call, skill, manifest, base, author, reason)
    cause = f"{held_by} is locked, so nothing was changed. " if held_by else ""
    return api.SkillChanged(
        status="proposed",
        summary=f"{cause}The change waits for the person, as proposal {proposal}.",
        proposal=proposal,
        diff=diffs.diff(*changed, diffs.MOST_BYTES_IN_REPLY),
    )


def add_version(
    call: Call,
    skill: SkillRow,
    manifest: Manifest,
    author: api.Author,
    reason: str,
    **origin: object,
) -> api.SkillChanged:
    before = store.manifest_at(call, skill, skill.version)
    head = {"version": skill.version + 1, "digest": sha256_of_json(manifest)}
    made = {"manifest": manifest, "author": author, "reason": reason, "at": call.at}
    call.db.execute(insert(versions), {"skill_id": skill.id, **head, **made, **origin})
    store.change(call, skill, **head)
    return api.SkillChanged(
        status="applied",
        summary=f"{skill.name} is now at version {head['version']}.",
        version=skill.version + 1,
        replaced=skill.version or None,
        diff=diffs.diff(*store.changed_files(call, before, manifest), diffs.MOST_BYTES_IN_REPLY),
    )


def _checked(new: api.SkillChange) -> Files:
    if not all(map(rules.is_name, (new.name, new.category or "none"))):
        raise Invalid(
            "A skill's name, or its category, is a folder's: up to 100 letters, digits, spaces and "
            "`._+@-`, with a letter or digit first."
        )
    if fault := rules.fault_in([*new.files, *new.binary]):
        raise Invalid(f"The skill was not changed: {fault}.")
    if new.files.keys() & new.binary.keys() or set(new.executable or ()) - {
        *new.files,
        *new.binary,
    }:
        raise Invalid("A path is in both `files` and `binary`, or in `executable` and neither.")
    try:
        files = rules.from_wire(new.files, new.binary, new.executable or ())
    except ValueError:
        raise Invalid("`files` must hold Unicode text, and `binary` Base64.") from None
    if fault := rules.fault_in_sizes([len(file.content) for file in files.values()]):
        raise TooLarge(f"The skill was not changed: {fault}.")
    return files


def _version_holding(call: Call, skill: SkillRow, manifest: Manifest, any_age: bool) -> int | None:
    alike = select(func.max(versions.c.version)).filter_by(
        skill_id=skill.id, digest=sha256_of_json(manifest)
    )
    version: int | None = call.db.scalar(alike)
    return version if any_age or version == skill.version else None


def _lock_against(call: Call, skill: SkillRow, files: Files) -> str | None:
    """Names the locked skill that blocks a change: this one, or one whose name it would take."""
    if skill.locked:
        return str(skill.name)
    locked = store.locked_names(call)
    taken = rules.claims(skill.name, files) & locked.keys()
    if taken:
        before = store.files_of(call, store.manifest_at(call, skill, skill.version))
        taken -= rules.claims(skill.name, before)
    return locked[min(taken)] if taken else None


def _propose(
    call: Call, skill: SkillRow, manifest: Manifest, base: int, author: api.Author, reason: str
) -> str:
    """Stores a proposal and returns its id. An identical open proposal is reused."""
    digest = sha256_of_json(manifest)
    waiting = select(*proposals.c["digest", "id"]).filter_by(
        skill_id=skill.id, base_version=base, verdict=None
    )
    ids: dict[str, str] = {row.digest: row.id for row in call.db.execute(waiting)}
    if digest in ids:
        return ids[digest]
    if len(ids) >= MAX_OPEN_PROPOSALS:
        raise TooLarge(
            f"{skill.name} has {MAX_OPEN_PROPOSALS} open proposals. The person must decide on some."
        )
    id_ = f"p{new_id(call.at)[-10:]}"
    made = {"author": author, "reason": reason, "at": call.at, "base_version": base}
    call.db.execute(
        insert(proposals),
        {"id": id_, "skill_id": skill.id, "manifest": manifest, "digest": digest, **made},
    )
    return id_
