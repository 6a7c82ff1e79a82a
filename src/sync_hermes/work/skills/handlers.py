import hashlib

from sqlalchemy import func, select

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.tables import people
from sync_hermes.api import skills as api
from sync_hermes.core.errors import Invalid
from sync_hermes.core.ids import sha256_of_json
from sync_hermes.standalone.shared.skills.files import Manifest, to_wire
from sync_hermes.work.skills import changes, diffs, proposals, store
from sync_hermes.work.skills.tables import skills, versions


def handlers() -> list[Handler]:
    return [
        handles(api.LIST_SKILLS, list_skills),
        handles(api.GET_SKILL, get_skill),
        handles(api.PUT_SKILL, changes.put_skill),
        handles(api.GET_SKILL_LOG, get_log),
        handles(api.GET_SKILL_DIFF, get_diff),
        handles(api.LOCK_SKILL, lambda call, named: _set(call, named, locked=True)),
        handles(api.UNLOCK_SKILL, lambda call, named: _set(call, named, locked=False)),
        handles(api.SET_SKILL_LEARNING, lambda call, new: _set(call, new, learns=new.learns)),
        handles(api.ROLL_BACK_SKILL, roll_back),
        handles(api.LIST_PROPOSALS, proposals.list_proposals),
        handles(api.GET_PROPOSAL, proposals.get_proposal),
        handles(api.APPROVE_PROPOSAL, proposals.approve),
        handles(api.REJECT_PROPOSAL, proposals.reject),
    ]


def list_skills(call: Call, query: api.SkillsQuery) -> api.Skills:
    own = (skills.c.person_id == call.person.id) & (skills.c.version > 0)
    listed = select(skills).where(own).order_by(skills.c.folded)
    rows = call.db.execute(listed.limit(query.limit).offset(query.offset)).all()
    joined = call.db.scalar(select(people.c.created_at).filter_by(id=call.person.id))
    return api.Skills(
        owner=hashlib.sha256(f"{call.person.id} {joined}".encode()).hexdigest()[:16],
        skills=[store.summary(row) for row in rows],
        total=call.db.execute(select(func.count()).where(own)).scalar_one(),
    )


def get_skill(call: Call, query: api.SkillQuery) -> api.SkillInFull:
    skill = store.tracked(call, query.name)
    version = skill.version if query.version is None else query.version
    manifest = store.manifest_at(call, skill, version)
    then = {"version": version, "digest": sha256_of_json(manifest), "deleted": not manifest}
    files = to_wire(store.files_of(call, manifest))
    return api.SkillInFull(**dict(store.summary(skill)) | then, **files)


def get_log(call: Call, query: api.SkillLogQuery) -> api.SkillLog:
    skill = store.tracked(call, query.name)
    own = select(versions).filter_by(skill_id=skill.id).order_by(versions.c.version.desc())
    rows = call.db.execute(own.limit(query.limit + 1).offset(query.offset)).all()
    befores: list[Manifest] = [*(row.manifest for row in rows[1:]), {}]
    shown = [
        api.SkillVersion(
            version=row.version,
            author=row.author,
            reason=row.reason,
            at=row.at,
            changed=diffs.changed_paths(before, row.manifest),
            deleted=not row.manifest,
            restores=row.restores,
            proposal=row.proposal_id,
        )
        for row, before in zip(rows[: query.limit], befores, strict=False)
    ]
    return api.SkillLog(name=skill.name, versions=shown, total=skill.version)


def get_diff(call: Call, query: api.SkillDiffQuery) -> api.SkillDiff:
    skill = store.tracked(call, query.name)
    version = skill.version if query.version is None else query.version
    against = max(version - 1, 0) if query.against is None else query.against
    after, before = (store.manifest_at(call, skill, one) for one in (version, against))
    diff = store.diff_between(call, before, after)
    return api.SkillDiff(name=skill.name, version=version, against=against, diff=diff)


def roll_back(call: Call, asked: api.Rollback) -> api.SkillChanged:
    if not asked.version:
        raise Invalid("Versions count from 1. `sync-hermes skill log NAME` lists them.")
    store.lock_person(call)
    skill = store.tracked(call, asked.name)
    manifest = store.manifest_at(call, skill, asked.version)
    reason = asked.reason or f"Rolled back to version {asked.version}."
    return changes.add_version(
        call, skill, manifest, api.Author.PERSON, reason, restores=asked.version
    )


def _set(call: Call, named: api.SkillName, **values: bool) -> api.SkillSummary:
    store.lock_person(call)
    return store.summary(store.change(call, store.tracked(call, named.name), **values))
