"""Handlers that add, list, confirm and drop principles, and overrule a judgment."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Row, delete, select, update

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.permissions import visible_people
from sync_hermes.access.tables import people
from sync_hermes.api import principles as api
from sync_hermes.api.fields import AboutPerson
from sync_hermes.api.ledger.waiting import WaitingItem
from sync_hermes.api.principles import Status, Verdict
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.named import Named
from sync_hermes.core.quoting import quoted
from sync_hermes.core.text import count_of, shorten
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.precedents.models import PastDecision
from sync_hermes.people.precedents.store import choices_of
from sync_hermes.people.principles import candidates, store
from sync_hermes.people.principles.tables import judgments, principles
from sync_hermes.people.reading.answers import find_quote

_Row = Row[*tuple[Any, ...]]


def handlers(embedder: Embedder, changed: Callable[[Call], None]) -> list[Handler]:
    """`changed` rebuilds the profile of the call's person."""
    own = _Principles(embedder, changed)
    return [
        handles(api.ADD_PRINCIPLE, own.add),
        handles(api.LIST_PRINCIPLES, list_principles),
        handles(api.CONFIRM_PRINCIPLE, own.confirm),
        handles(api.DROP_PRINCIPLE, own.drop),
        handles(api.REVIEW_PRINCIPLES, own.review),
        handles(api.JUDGE_CHOICE, own.judge),
    ]


class _Principles:
    def __init__(self, embedder: Embedder, changed: Callable[[Call], None]) -> None:
        self._embedder = embedder
        self._changed = changed

    def add(self, call: Call, new: api.NewPrinciple) -> api.AddedPrinciple:
        if candidates.same_words(new.text, call.person.handle):
            raise Invalid("That is your handle. Give the rule too, as one quoted sentence.")
        [vector] = self._embedder.embed([new.text])
        lock_tenant(call)
        candidate = candidates.Candidate(new.text, vector, _checked(call, new.evidence))
        added = _propose(call, candidate) if call.caller.is_an_agent else _state(call, candidate)
        call.target.object_id = added.id
        if not call.caller.is_an_agent:
            self._changed(call)
        return added

    def confirm(self, call: Call, given: api.PrincipleConfirmation) -> api.PrincipleWithRecord:
        lock_tenant(call)
        _confirm(call, _find(call, given.id), given.text)
        self._changed(call)
        return _as_shown(call, given.id)

    def drop(self, call: Call, named: api.PrincipleId) -> api.PrincipleWithRecord:
        lock_tenant(call)
        _drop(call, _find(call, named.id))
        self._changed(call)
        return _as_shown(call, named.id)

    def review(self, call: Call, review: api.Review) -> api.Principles:
        lock_tenant(call)
        for id_ in review.drop:  # Drop first, to make room under the limit.
            _drop(call, _find(call, id_))
        for one in review.confirm:
            _confirm(call, _find(call, one.id), one.text)
        call.target.object_id = None
        self._changed(call)
        return list_principles(call, review)

    def judge(self, call: Call, given: api.Overruling) -> api.PrincipleWithRecord:
        lock_tenant(call)
        if _find(call, given.id).status != Status.CONFIRMED:
            raise Conflict("Only a confirmed principle has a record. Confirm it first.")
        own = call.person.id
        if not (found := choices_of(call.db, [own], choices.c.id == given.choice_id)[own]):
            raise NotFound(
                f"You have no choice {given.choice_id}. `sync-hermes choice list` shows the ids."
            )
        read_from = {one.choice_id for one in _as_shown(call, given.id).evidence}
        if given.verdict is not Verdict.KEPT or given.choice_id not in read_from:
            ruling = store.Ruling(given.id, found[0], given.verdict)
            store.save_rulings(call.db, [ruling], store.PERSON, call.at)
            self._changed(call)
        return _as_shown(call, given.id)


def list_principles(call: Call, _: AboutPerson) -> api.Principles:
    if call.caller.is_an_agent:
        found = [one for one in _loaded(call, Status.CONFIRMED) if not one.withheld]
    else:
        found = _loaded(call, Status.CONFIRMED, Status.PROPOSED)
    return api.Principles(principles=found)


def waiting(call: Call, limit: int, offset: int) -> tuple[list[WaitingItem], int]:
    """Lists the principles that need review. An agent may read this, so it quotes no proposal."""
    own = call.person.id
    found = store.load(call.db, [own], [Status.CONFIRMED, Status.PROPOSED])[own]
    made_at = {row.id: row.created_at for row in store.rows_of(call.db, own, Status.PROPOSED)}
    how = "`sync-hermes principle review` or the console takes your answer."
    asked = [
        (
            one.id,
            max(judged.decided_at for judged in one.record),
            f"Your last two choices that bear on {quoted(one.text, 60)} broke it. Does it still "
            f"hold? {how}",
        )
        for one in found
        if one.questioned and not one.withheld
    ]
    if proposed := [one.id for one in found if one.status == Status.PROPOSED]:
        text = f"A model has proposed {count_of(len(proposed), 'principle')} from your reasons."
        asked.append((proposed[0], made_at.get(proposed[0], call.at), f"{text} {how}"))
    items = [
        WaitingItem(id=id_, kind="principle", team="", since=at, text=text, memory_writeback=None)
        for id_, at, text in asked
    ]
    return items[offset:][:limit], len(items)


def _checked(call: Call, cited: Sequence[api.CitedChoice]) -> dict[int, tuple[PastDecision, str]]:
    own, refs = call.person.id, {one.scenario for one in cited}
    theirs = choices_of(call.db, [own], scenarios.c.ref.in_(refs))[own]
    quotes = {}
    for one in cited:
        named = (decision for decision in theirs if decision.scenario == one.scenario)
        pairs = ((decision, find_quote(decision.reason, one.quote)) for decision in named)
        decision, quote = next((pair for pair in pairs if pair[1]), (None, None))
        if not (decision and decision.choice_id and quote):
            raise Invalid(
                f"The quote for '{shorten(one.scenario)}' is not in {call.person.handle}'s reason "
                "for that scenario. Copy two or more words in a row, exactly."
            )
        quotes[decision.choice_id] = decision, quote
    return quotes


def _propose(call: Call, new: candidates.Candidate) -> api.AddedPrinciple:
    if len(new.quotes) < api.FEWEST_CHOICES:
        raise Invalid(
            f"A proposal needs quotes from {api.FEWEST_CHOICES} different choices, and this has "
            f"{len(new.quotes)}. Only the person can state a principle without evidence."
        )
    if earlier := candidates.repeated_by(call, new):
        return api.AddedPrinciple(id=earlier.id, status=earlier.status)
    id_ = candidates.file_principle(call, new, Status.PROPOSED)
    return api.AddedPrinciple(id=id_, status=Status.PROPOSED)


def _state(call: Call, new: candidates.Candidate) -> api.AddedPrinciple:
    """Adds a stated principle. Only identical words are a duplicate: it may reverse an old rule."""
    held = store.rows_of(call.db, call.person.id, Status.CONFIRMED, Status.PROPOSED)
    if same := next((row for row in held if candidates.same_words(row.text, new.text)), None):
        _confirm(call, same, None)
        call.db.execute(update(principles).filter_by(id=same.id).values(stated=True))
    id_ = same.id if same else candidates.file_principle(call, new, Status.CONFIRMED)
    return api.AddedPrinciple(id=id_, status=Status.CONFIRMED)


def _find(call: Call, id_: str) -> _Row:
    that = select(principles, people.c.handle).join(people).where(principles.c.id == id_)
    row = call.db.execute(that.where(visible_people(call))).first()
    if row is None or (call.target.person and call.person.id != row.person_id):
        raise NotFound(
            f"You have no principle '{shorten(id_)}'. `sync-hermes principle list` shows the ids."
        )
    call.target.person, call.target.object_id = Named(row.person_id, row.handle), row.id
    return row


def _confirm(call: Call, row: _Row, text: str | None) -> None:
    if row.status == Status.DROPPED:
        raise Conflict("That principle was dropped. To hold it again, state it anew.")
    if row.status == Status.PROPOSED:
        candidates.check_room(call, Status.CONFIRMED)
    changes = {
        "confirmed_at": row.confirmed_at or call.at,
        "holds_from": row.holds_from or store.holds_from(call.db, row.person_id, call.at),
        "reviewed_at": call.at,
    }
    if text and text != row.text:
        changes |= {"text": text, "stated": True}
        # A model judged choices against the old wording, so they must be judged again.
        call.db.execute(delete(judgments).filter_by(principle_id=row.id, judged_by=store.READER))
    that = update(principles).filter_by(id=row.id)
    call.db.execute(that.values(status=Status.CONFIRMED, **changes))


def _drop(call: Call, row: _Row) -> None:
    call.db.execute(update(principles).filter_by(id=row.id).values(status=Status.DROPPED))
    its_record = delete(judgments).filter_by(principle_id=row.id)
    call.db.execute(its_record.where(judgments.c.judged_by != store.EVIDENCE))


def _loaded(call: Call, *statuses: Status) -> list[api.PrincipleWithRecord]:
    found = store.load(call.db, [call.person.id], statuses)[call.person.id]
    unjudged = store.count_unjudged(call.db, call.person.id)
    return [one.model_copy(update={"unjudged": unjudged.get(one.id, 0)}) for one in found]


def _as_shown(call: Call, id_: str) -> api.PrincipleWithRecord:
    return next(one for one in _loaded(call, *Status) if one.id == id_)
