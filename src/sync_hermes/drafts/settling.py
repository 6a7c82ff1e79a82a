"""A person confirms a draft, which makes it a choice, or discards it."""

from sqlalchemy import select, update

from sync_hermes.access import membership
from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.permissions import enter_team, visible_people
from sync_hermes.access.private_teams import ensure_private_team, whose_private
from sync_hermes.access.tables import people
from sync_hermes.api import drafts as api
from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.api.choices import Choice
from sync_hermes.choices import own_words, store
from sync_hermes.choices.operations import NewLearner
from sync_hermes.choices.tables import choices, scenarios
from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.text import fold, shorten
from sync_hermes.drafts.filing import PENDING, SHOWN, delete_expired
from sync_hermes.drafts.tables import drafts


def confirm_draft(new_learner: NewLearner, call: Call, edits: api.Confirmation) -> api.Confirmed:
    learner = new_learner(call)
    own_words.study(call, [_row_of(call, _find(call, edits), edits)], learner)
    lock_tenant(call)
    row = _row_of(call, _find(call, edits), edits)
    if edits.team:
        enter_team(call, edits.team)
        is_own = whose_private(call, call.team) == call.person.id
        if not (is_own or membership.role_of(call, call.team, call.person)):
            raise Conflict(f"{call.person.handle} is no member of {call.team.handle}.")
    else:
        call.target.team = ensure_private_team(call, call.person)
    own_words.record(call, [row], learner)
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
    if options and fold(choice) not in map(fold, options):  # The agent may have missed one.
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
