"""Handlers that file, list, confirm and discard drafts."""

from functools import partial

from sqlalchemy import RowMapping, or_, select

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
from sync_hermes.core.text import count_of, fold, shorten
from sync_hermes.people.choices import own_answers
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.people.choices.store import newest_first
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.drafts import duplicates, store
from sync_hermes.people.drafts.learned import file_learned_drafts
from sync_hermes.people.drafts.store import PENDING, REVERSED, SHOWN
from sync_hermes.people.drafts.tables import drafts

_HOW = "in the console, or with `sync-hermes draft review`"


def handlers(new_learner: NewLearner) -> list[Handler]:
    return [
        handles(api.FILE_DRAFT, file_draft),
        handles(api.FILE_LEARNED_DRAFTS, file_learned_drafts),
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
    store.settle(call, drafts.c.id == edits.id, "confirmed", duplicates.fingerprint(row))
    store.delete_expired(call)
    made = newest_first().where(
        choices.c.person_id == call.person.id, scenarios.c.ref == row.scenario
    )
    return api.Confirmed(id=edits.id, recorded=Choice(**call.db.execute(made).mappings().all()[0]))


def discard_draft(call: Call, named: api.DraftId) -> api.Draft:
    lock_tenant(call)
    draft = _find(call, named)
    store.settle(call, drafts.c.id == draft.id, "discarded")
    store.delete_expired(call)
    return draft


def file_draft(call: Call, new: api.NewDraft) -> api.Filed:
    lock_tenant(call)
    store.delete_expired(call)
    heard = store.pending(call).where(store.FROM_AN_AGENT)
    pending = [api.Draft(**row) for row in call.db.execute(heard).mappings()]
    fingerprint = duplicates.fingerprint(new)
    same = select(drafts.c.id, drafts.c.state).where(
        drafts.c.person_id == call.person.id,
        drafts.c.expires_at > call.at,
        or_(drafts.c.fingerprint == fingerprint, drafts.c.edited_fingerprint == fingerprint),
    )
    if settled := call.db.execute(same.where(drafts.c.state.not_in([PENDING, REVERSED]))).first():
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
        revision = old.revision + 1 if old else 1
        upsert(call.db, drafts, ["id"], [store.new_row(call, id_, content, revision)])
    summary = f"It counts once the user confirms it, {_HOW}."
    return api.Filed(id=id_, state="pending", merged=bool(old), summary=summary)


def list_drafts(call: Call, query: api.DraftQuery) -> api.Drafts:
    rows, total = page_of(call.db, store.pending(call), query.limit, query.offset)
    return api.Drafts(drafts=[api.Draft(**row) for row in rows], total=total)


def waiting(call: Call, limit: int, offset: int) -> tuple[list[WaitingItem], int]:
    """An item for each of an agent's drafts, and one for all those from chat histories."""
    heard = call.db.execute(store.pending(call).where(store.FROM_AN_AGENT)).mappings()
    items = [
        _waiting_item(row, f"A draft of your choice on {quoted(row['question'], 20)} waits")
        for row in heard
    ]
    first, count = page_of(call.db, store.pending(call).where(~store.FROM_AN_AGENT), 1, 0)
    if count:
        verb = "waits" if count == 1 else "wait"
        items.append(_waiting_item(first[0], f"{count_of(count, 'draft')} from your chats {verb}"))
    return items[offset : offset + limit], len(items)


def _waiting_item(row: RowMapping, what_waits: str) -> WaitingItem:
    return WaitingItem(
        id=row["id"],
        kind="draft",
        team="",
        since=row["filed_at"],
        text=f"{what_waits} to be confirmed. `sync-hermes draft review` goes through them.",
        memory_writeback=None,
    )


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
    if options and fold(choice) not in map(fold, options):
        # A choice that is no option corrects the draft's, so it takes that one's place.
        options = tuple(choice if fold(one) == fold(draft.choice) else one for one in options)
        options = options if choice in options else (*options, choice)
    return ChoiceRow(
        person=call.person.handle,
        scenario=f"draft-{draft.id}",
        question=edits.question or draft.question,
        options=options,
        choice=choice,
        rationale=draft.rationale if edits.rationale is None else edits.rationale,
        decided_at=draft.decided_at if draft.source else draft.filed_at,
    )
