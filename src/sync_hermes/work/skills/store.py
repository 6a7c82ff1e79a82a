"""One person's skills in the database."""

from typing import Any

from sqlalchemy import Row, func, insert, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.tables import people
from sync_hermes.api import skills as api
from sync_hermes.core.errors import NotFound, TooLarge
from sync_hermes.core.ids import sha256_of_json
from sync_hermes.core.sql import insert_missing
from sync_hermes.core.text import shorten
from sync_hermes.standalone.shared.skills.files import (
    MAIN,
    File,
    Files,
    Manifest,
    folded,
    manifest_of,
    own_name,
)
from sync_hermes.work.skills import diffs
from sync_hermes.work.skills.tables import contents, skills, versions

MAX_SKILLS = 5_000
MAX_STORED_BYTES = 1 << 30

SkillRow = Row[*tuple[Any, ...]]


def lock_person(call: Call) -> None:
    """Locks the person's row until the call ends, to serialize changes to their skills."""
    theirs = update(people).filter_by(id=call.person.id)
    call.db.execute(theirs.values(created_at=people.c.created_at))


def find(call: Call, name: str) -> SkillRow | None:
    if call.locks_reads:
        lock_person(call)
    named = select(skills).filter_by(person_id=call.person.id, folded=folded(name))
    if row := call.db.execute(named).first():
        call.target.object_id = f"skill_{row.id}"
    return row


def tracked(call: Call, name: str) -> SkillRow:
    if (row := find(call, name)) and row.version:
        return row
    raise NotFound(
        f"No skill '{shorten(name)}' is tracked. `sync-hermes skill list` shows those that are, "
        "and `skill track FOLDER` adds one."
    )


def create(call: Call, name: str) -> SkillRow:
    count = select(func.count()).where(skills.c.person_id == call.person.id)
    if call.db.execute(count).scalar_one() >= MAX_SKILLS:
        raise TooLarge(f"A person may have {MAX_SKILLS:,} skills.")
    new = {"person_id": call.person.id, "name": name, "folded": folded(name), "version": 0}
    call.db.execute(
        insert(skills), new | {"digest": sha256_of_json({}), "locked": False, "learns": False}
    )
    row = find(call, name)
    assert row
    return row


def change(call: Call, skill: SkillRow, **values: object) -> SkillRow:
    return call.db.execute(
        update(skills).filter_by(id=skill.id).values(values).returning(skills)
    ).one()


def locked_names(call: Call) -> dict[str, str]:
    """Maps the folded folder name and declared name of each locked skill to that skill's name."""
    latest = (versions.c.skill_id == skills.c.id) & (versions.c.version == skills.c.version)
    own = select(skills.c.name, versions.c.manifest).join_from(skills, versions, latest)
    rows = call.db.execute(own.where(skills.c.person_id == call.person.id, skills.c.locked)).all()
    mains = files_of(call, {row.name: row.manifest[MAIN] for row in rows if MAIN in row.manifest})
    declared = {one: name for name, main in mains.items() if (one := own_name(main.content))}
    return declared | {folded(row.name): row.name for row in rows}


def summary(skill: SkillRow) -> api.SkillSummary:
    fields = ("name", "version", "digest", "locked", "learns", "category")
    shown = {field: getattr(skill, field) for field in fields}
    return api.SkillSummary(**shown, deleted=skill.digest == sha256_of_json({}))


def manifest_at(call: Call, skill: SkillRow, version: int) -> Manifest:
    at = select(versions.c.manifest).filter_by(skill_id=skill.id, version=version)
    manifest: Manifest | None = call.db.scalar(at) if version else {}
    if manifest is None:
        raise NotFound(f"{skill.name} has no version {version}. Its latest is {skill.version}.")
    return manifest


def files_of(call: Call, manifest: Manifest) -> Files:
    hashes = {mark.removesuffix("x") for mark in manifest.values()}
    wanted = select(*contents.c["sha256", "content"]).filter_by(person_id=call.person.id)
    found = {
        row.sha256: row.content
        for row in call.db.execute(wanted.where(contents.c.sha256.in_(hashes)))
    }
    return {
        path: File(found[mark.removesuffix("x")], mark.endswith("x"))
        for path, mark in manifest.items()
    }


def diff_between(call: Call, before: Manifest, after: Manifest) -> str:
    return diffs.diff(*changed_files(call, before, after))


def changed_files(call: Call, before: Manifest, after: Manifest) -> tuple[Files, Files]:
    paths = diffs.changed_paths(before, after)
    old, new = ({path: side[path] for path in paths if path in side} for side in (before, after))
    return files_of(call, old), files_of(call, new)


def save_contents(call: Call, files: Files) -> None:
    own = contents.c.person_id == call.person.id
    new = {mark.removesuffix("x"): files[path].content for path, mark in manifest_of(files).items()}
    for sha256 in call.db.scalars(
        select(contents.c.sha256).where(own, contents.c.sha256.in_(new))
    ).all():
        del new[sha256]
    stored = call.db.scalar(select(func.sum(contents.c.size)).where(own)) or 0
    if new and stored + sum(map(len, new.values())) > MAX_STORED_BYTES:
        raise TooLarge(f"A person's skills may take {MAX_STORED_BYTES >> 30} GB, in all versions.")
    rows = [
        {"person_id": call.person.id, "sha256": sha256, "size": len(content), "content": content}
        for sha256, content in new.items()
    ]
    insert_missing(call.db, contents, rows)
