"""Handlers with which a person corrects their profile: dispute a signal, or withdraw a quote."""

from sqlalchemy import Connection, delete, insert, select, union

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.permissions import visible_people
from sync_hermes.access.tables import people
from sync_hermes.api import profiles as api
from sync_hermes.core.errors import Invalid, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.sql import upsert
from sync_hermes.core.text import fold, one_line, shorten
from sync_hermes.people.choices.tables import scenarios
from sync_hermes.people.precedents.store import HAS_A_REASON, choices_of
from sync_hermes.people.profiles.learner import rebuild_profiles, rebuild_with_teammates
from sync_hermes.people.reading.answers import find_quote
from sync_hermes.people.signals import store as evidence
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.sentences import same_passage, same_sentence, sentence_spans
from sync_hermes.people.signals.tables import disputes, withdrawals


def dispute_signal(call: Call, new: api.NewDispute) -> api.Correction:
    """Disputing a signal again changes only the note."""
    signal = fold(new.signal).replace(" ", "_").replace("-", "_")
    if signal not in NAMES:
        raise Invalid(f"'{shorten(new.signal)}' is no signal. Name one of: {', '.join(NAMES)}.")
    lock_tenant(call)
    before = next((c for c in _corrections(call.db, call.person.id) if c.signal == signal), None)
    made = before or api.Correction(id=call.id, kind="dispute", made_at=call.at, signal=signal)
    made.note = new.note or made.note
    row = made.model_dump(include={"id", "signal", "note", "made_at"})
    upsert(call.db, disputes, ["person_id", "signal"], [{"person_id": call.person.id, **row}])
    call.target.object_id = made.id
    rebuild_profiles(call, [call.person.id])
    return made


def withdraw_quote(call: Call, new: api.NewWithdrawal) -> api.Correction:
    """Withdrawing a quote again changes nothing."""
    if not (wanted := _plain(new.quote)):
        raise Invalid("The quote is empty. Copy one from `sync-hermes profile`.")
    lock_tenant(call)
    reasons = evidence.reasons_of(call.db, call.person.id)
    shown = [(r.scenario_info.id, quote.text) for r in reasons for quote in r.quotes.values()]
    passages = _passages(call, wanted)
    before = {one.quote: one for one in _corrections(call.db, call.person.id) if one.quote}
    meant = _quote_meant(wanted, [*before, *(text for _, text in shown)], [t for _, t in passages])
    said = [*passages, *shown]
    if meant in before:
        call.target.object_id = before[meant].id
        return before[meant]

    # Each choice that has the quote gets a row, so it stays withdrawn if one of them is deleted.
    holding = {id_: text for id_, text in said if same_passage(text, meant, in_one_text=False)}
    holding |= {id_: text for id_, text in said if text == meant}
    made = {"id": call.id, "person_id": call.person.id, "made_at": call.at}
    rows = [{**made, "scenario_id": id_, "quote": text} for id_, text in holding.items()]
    call.db.execute(insert(withdrawals), rows)
    call.target.object_id = call.id
    rebuild_with_teammates(call)
    return _correction(call, call.id)


def list_corrections(call: Call, query: api.CorrectionQuery) -> api.Corrections:
    made = _corrections(call.db, call.person.id)
    return api.Corrections(corrections=made[query.offset :][: query.limit], total=len(made))


def undo_correction(call: Call, named: api.CorrectionId) -> api.Correction:
    lock_tenant(call)
    tables = (disputes, withdrawals)
    makers = union(*(select(table.c.person_id).filter_by(id=named.id) for table in tables))
    visible = select(people.c.id, people.c.handle).where(visible_people(call))
    if not (maker := call.db.execute(visible.where(people.c.id.in_(makers))).first()):
        raise NotFound(
            f"You have no correction '{shorten(named.id)}'. "
            "`sync-hermes correction list` shows the ids."
        )
    call.target.person, call.target.object_id = Named(*maker), named.id
    undone = _correction(call, named.id)
    for table in tables:
        call.db.execute(delete(table).filter_by(id=named.id))
    rebuild_with_teammates(call)
    return undone


def _plain(quote: str) -> str:
    """Folds a quote, and strips the quotation marks and ellipses that a display may have added."""
    return fold(one_line(quote).strip('"“”… '))


def _passages(call: Call, wanted: str) -> list[tuple[int, str]]:
    """Returns each sentence of the person's reasons, joining those that `wanted` spans."""
    found = []
    for decision in choices_of(call.db, [call.person.id], HAS_A_REASON)[call.person.id]:
        reason, spans = decision.reason, sentence_spans(decision.reason)
        if quote := find_quote(reason, wanted):
            first = reason.index(quote)
            within = [
                (start, end) for start, end in spans if start < first + len(quote) and first < end
            ]
            spans = [(within[0][0], within[-1][1]), *(one for one in spans if one not in within)]
        found += [(decision.scenario_id or 0, reason[start:end].strip()) for start, end in spans]
    return found


def _quote_meant(wanted: str, evidence: list[str], passages: list[str]) -> str:
    quotes = [*evidence, *passages]
    whole = [quote for quote in quotes if _plain(quote) == wanted]
    found = whole or [quote for quote in quotes if wanted in _plain(quote)]
    found = found or [quote for quote in quotes if same_sentence(quote, wanted)]
    if not found:
        raise NotFound(
            "None of your reasons holds those words. Copy one from the profile. One from the "
            "interview goes with its answer: `sync-hermes interview --forget`."
        )
    if not all(found[0] in other or same_sentence(found[0], other) for other in found):
        raise Invalid("Several quotes hold those words. Give more of the one that you mean.")
    return found[0]


def _correction(call: Call, id_: str) -> api.Correction:
    return next(one for one in _corrections(call.db, call.person.id) if one.id == id_)


def _corrections(db: Connection, person_id: int) -> list[api.Correction]:
    disputed = select(*disputes.c["id", "signal", "note", "made_at"]).filter_by(person_id=person_id)
    made = {row.id: api.Correction(kind="dispute", **row._mapping) for row in db.execute(disputed)}
    withdrawn = (
        select(*withdrawals.c["id", "quote", "made_at"], scenarios.c.ref)
        .join(scenarios, scenarios.c.id == withdrawals.c.scenario_id)
        .where(withdrawals.c.person_id == person_id)
        .order_by(scenarios.c.id)
    )
    for row in db.execute(withdrawn):
        first = api.Correction(id=row.id, kind="withdrawal", made_at=row.made_at, quote=row.quote)
        made.setdefault(row.id, first).scenarios.append(row.ref)
    return sorted(made.values(), key=lambda one: (one.made_at, one.id), reverse=True)
