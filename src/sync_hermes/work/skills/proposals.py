"""Lists, approves and rejects proposed changes to skills."""

from typing import Any

from sqlalchemy import RowMapping, Select, case, select, update

from sync_hermes.access.call import Call
from sync_hermes.api import skills as api
from sync_hermes.api.ledger.waiting import WaitingItem
from sync_hermes.api.skills import ProposalState
from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.quoting import quoted
from sync_hermes.core.sql import page_of
from sync_hermes.standalone.shared.skills.files import folded, to_wire
from sync_hermes.work.skills import changes, diffs, store
from sync_hermes.work.skills.store import SkillRow
from sync_hermes.work.skills.tables import proposals, skills

_STATE = case(
    (proposals.c.verdict.is_not(None), proposals.c.verdict),
    (proposals.c.base_version == skills.c.version, ProposalState.OPEN.value),
    else_=ProposalState.STALE.value,
)


def list_proposals(call: Call, query: api.ProposalQuery) -> api.Proposals:
    listed = _own(call)
    if query.name:
        listed = listed.where(skills.c.folded == folded(query.name))
    if query.state != "all":
        listed = listed.where(_STATE == query.state.value)  # noqa: SIM300
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    shown = [_shown(call, row) for row in rows]
    call.target.object_id = None
    return api.Proposals(proposals=shown, total=total)


def get_proposal(call: Call, named: api.ProposalId) -> api.ProposalInFull:
    row = _find(call, named)
    files = to_wire(store.files_of(call, row["manifest"]))
    return api.ProposalInFull(**dict(_shown(call, row)), **files)


def approve(call: Call, named: api.ProposalId) -> api.SkillChanged:
    store.lock_person(call)
    row = _find(call, named)
    skill = _skill_of(call, row)
    if row["state"] == ProposalState.STALE:
        raise Conflict(
            f"That proposal is for version {row['base_version']}, and {skill.name} is at "
            f"{skill.version}. Nothing was changed. Have the change proposed again."
        )
    _decide(call, row, ProposalState.APPROVED, skill.version + 1)
    author = api.Author(row["author"])
    return changes.add_version(
        call, skill, row["manifest"], author, row["reason"], proposal_id=row["id"]
    )


def reject(call: Call, named: api.ProposalId) -> api.Proposal:
    store.lock_person(call)
    _decide(call, _find(call, named), ProposalState.REJECTED, None)
    return _shown(call, _find(call, named))


def was_rejected(call: Call, skill: SkillRow, digest: str) -> bool:
    same = select(proposals.c.id).filter_by(skill_id=skill.id, digest=digest)
    return bool(call.db.scalar(same.filter_by(verdict=ProposalState.REJECTED).limit(1)))


def waiting(call: Call, limit: int, offset: int) -> tuple[list[WaitingItem], int]:
    is_open = _STATE == ProposalState.OPEN.value  # noqa: SIM300
    rows, total = page_of(call.db, _own(call).where(is_open), limit, offset)
    items = [
        WaitingItem(
            id=row["id"],
            kind="proposal",
            team="",
            since=row["at"],
            text=f"A change to the skill {quoted(row['name'], 12)} waits for your approval. "
            "`sync-hermes skill proposals` shows it.",
            memory_writeback=None,
        )
        for row in rows
    ]
    return items, total


def _own(call: Call) -> Select[*tuple[Any, ...]]:
    return (
        select(proposals, skills.c.name, _STATE.label("state"))
        .join_from(proposals, skills)
        .where(skills.c.person_id == call.person.id)
        .order_by(proposals.c.at.desc(), proposals.c.id)
    )


def _find(call: Call, named: api.ProposalId) -> RowMapping:
    if call.locks_reads:
        store.lock_person(call)
    that = _own(call).where(proposals.c.id == named.id, skills.c.folded == folded(named.name))
    if (row := call.db.execute(that).mappings().first()) is None:
        raise NotFound("That skill has no such proposal. `sync-hermes skill proposals` lists them.")
    return row


def _skill_of(call: Call, row: RowMapping) -> SkillRow:
    skill = store.find(call, row["name"])
    assert skill
    return skill


def _decide(call: Call, row: RowMapping, verdict: ProposalState, version: int | None) -> None:
    if row["verdict"]:
        raise Conflict(f"That proposal was {row['verdict']} already.")
    call.db.execute(
        update(proposals).filter_by(id=row["id"]).values(verdict=verdict, version=version)
    )


def _shown(call: Call, row: RowMapping) -> api.Proposal:
    before = store.manifest_at(call, _skill_of(call, row), row["base_version"])
    fields = ("id", "name", "state", "base_version", "author", "reason", "at", "version")
    return api.Proposal(
        **{field: row[field] for field in fields},
        changed=diffs.changed_paths(before, row["manifest"]),
        deletes=not row["manifest"],
        diff=store.diff_between(call, before, row["manifest"]),
    )
