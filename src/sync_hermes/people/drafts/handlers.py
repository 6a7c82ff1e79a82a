"""Handlers that file, list, confirm and discard drafts."""

from datetime import timedelta
from functools import partial
from typing import Any

from sqlalchemy import Select, delete, select, update

from sync_hermes.access import membership
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.permissions import authorize_team, visible_people
from sync_hermes.access.private_teams import ensure_private_team, private_team_owner
from sync_hermes.access.tables import people
from sync_hermes.api import drafts as api
from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.api.choices import Choice
from sync_hermes.api.ledger.waiting import WaitingItem
from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.quoting import quoted
from sync_hermes.core.sql import page_of, upsert
from sync_hermes.core.text import fold, shorten
from sync_hermes.people.choices import own_answers, store
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.drafts import duplicates
from sync_hermes.people.drafts.tables import drafts

PENDING = "pending"
SHOWN = drafts.c[tuple(api.Draft.model_fields)]

_HOW = "in the console, or with `sync-hermes draft list`"


def handlers(new_learner: NewLearner) -> list[Handler]:
    return [
        handles(api.FILE_DRAFT, file_draft),
        handles(api.LIST_DRAFTS, list_drafts),
        handles(api.CONFIRM_DRAFT, partial(confirm_draft, new_learner)),
        handles(api.DISCARD_DRAFT, discard_draft),
    ]


def confirm_draft(new_learner: NewLearner, call: Call, edits: api.Confirmation) -> api.Confirmed:
    learner = new_learner(call)
    own_answers.study(call, [_row_of(call, _find(call, edits), edits)], learner)
    lock_tenant(call)
    row = _row_of(call, _find(call, edits), edits)
    if edits.team:
        authorize_team(call, edits.team)
        is_own = private_team_owner(call, call.team) == call.person.id
        if not (is_own or membership.role_of(call, call.team, call.person)):
            raise Conflict(f"{call.person.handle} is no member of {call.team.handle}.")
    else:
        call.target.team = ensure_private_team(call, call.person)
    own_answers.record(call, [row], learner)
    _settle(call, edits.id, "confirmed")
    made = store.newest_first().where(
        choices.c.person_id == call.person.id, scenarios.c.ref == row.scenario
    )
    return api.Confirmed(id=edits.id, recorded=Choice(**call.db.execute(made).mappings().all()[0]))


def discard_draft(call: Call, named: api.DraftId) -> api.Draft:
    lock_tenant(call)
    draft = _find(call, named)
    _settle(call, draft.id, "discarded")
    return draft


def file_draft(call: Call, new: api.NewDraft) -> api.Filed:
    lock_tenant(call)
    delete_expired(call)
    pending = [api.Draft(**row) for row in call.db.execute(_pending(call)).mappings()]
    same = select(drafts.c.id, drafts.c.state).filter_by(
        person_id=call.person.id, fingerprint=duplicates.fingerprint(new)
    )
    if settled := call.db.execute(same.where(drafts.c.state != PENDING)).first():
        call.target.object_id = settled.id
        summary = f"The user has {settled.state} this already. Nothing was filed."
        return api.Filed(id=settled.id, state=settled.state, merged=True, summary=summary)

    old = next((one for one in pending if duplicates.repeats(new, one)), None)
    if not old and len(pending) >= api.MOST_PENDING:
        raise Conflict(
            f"{api.MOST_PENDING} drafts wait already. File no more until the user has confirmed "
            f"or discarded some, {_HOW}."
        )
    call.target.object_id = id_ = old.id if old else call.id
    content = duplicates.merged(new, old) if old else new
    said = {**content.model_dump(), "options": list(content.options or ())}
    if not (old and said == old.model_dump(include=set(said))):
        row = {
            "id": id_,
            "person_id": call.person.id,
            "state": PENDING,
            "fingerprint": duplicates.fingerprint(content),
            "revision": old.revision + 1 if old else 1,
            "filed_at": call.at,
            "expires_at": call.at + timedelta(days=api.KEPT_DAYS),
        }
        upsert(call.db, drafts, ["id"], [row | said])
    summary = f"It counts once the user confirms it, {_HOW}."
    return api.Filed(id=id_, state="pending", merged=bool(old), summary=summary)


def list_drafts(call: Call, query: api.DraftQuery) -> api.Drafts:
    rows, total = page_of(call.db, _pending(call), query.limit, query.offset)
    return api.Drafts(drafts=[api.Draft(**row) for row in rows], total=total)


def waiting(call: Call, limit: int, offset: int) -> tuple[list[WaitingItem], int]:
    rows, total = page_of(call.db, _pending(call), limit, offset)
    items = [
        WaitingItem(
            id=row["id"],
            kind="draft",
            team="",
            since=row["filed_at"],
            text=f"A draft of your choice on {quoted(row['question'], 20)} waits to be confirmed. "
            "`sync-hermes draft list` shows it.",
            memory_writeback=None,
        )
        for row in rows
    ]
    return items, total


def delete_expired(call: Call) -> None:
    """Deletes the whole tenant's expired drafts, since their owners may never return."""
    in_tenant = select(people.c.id).filter_by(tenant_id=call.caller.tenant_id)
    expired = delete(drafts).where(drafts.c.expires_at <= call.at)
    call.db.execute(expired.where(drafts.c.person_id.in_(in_tenant)))


def _find(call: Call, named: api.DraftId) -> api.Draft:
    that = (
        select(*SHOWN, drafts.c.state, drafts.c.person_id, people.c.handle)
        .join_from(drafts, people)
        .where(drafts.c.id == named.id, drafts.c.expires_at > call.at, visible_people(call))
    )
    if not (row := call.db.execute(that).first()):
        raise NotFound(
            f"You have no draft '{shorten(named.id)}'. Drafts expire after {api.KEPT_DAYS} days, "
            "and `sync-hermes draft list` shows those that wait."
        )
    call.target.person, call.target.object_id = Named(row.person_id, row.handle), row.id
    if row.state != PENDING:
        raise Conflict(f"That draft was {row.state} already.")
    return api.Draft(**{column.name: row._mapping[column] for column in SHOWN})


def _row_of(call: Call, draft: api.Draft, edits: api.Confirmation) -> ChoiceRow:
    if edits.revision not in (None, draft.revision):
        raise Conflict("Your agent has changed this draft since you read it. Read it again.")
    choice = edits.choice or draft.choice
    options = tuple(draft.options) if edits.options is None else edits.options
    if options and fold(choice) not in map(fold, options):  # The agent may have missed an option.
        options = (*options, choice)
    return ChoiceRow(
        person=call.person.handle,
        scenario=f"draft-{draft.id}",
        question=edits.question or draft.question,
        options=options,
        choice=choice,
        rationale=draft.rationale if edits.rationale is None else edits.rationale,
        decided_at=draft.filed_at,
    )


def _settle(call: Call, id_: str, state: str) -> None:
    emptied = {"question": "", "options": [], "choice": "", "rationale": ""}
    call.db.execute(update(drafts).filter_by(id=id_).values(state=state, **emptied))
    delete_expired(call)


def _pending(call: Call) -> Select[*tuple[Any, ...]]:
    return (
        select(*SHOWN)
        .filter_by(person_id=call.person.id, state=PENDING)
        .where(drafts.c.expires_at > call.at)
        .order_by(drafts.c.filed_at.desc(), drafts.c.id)
    )
