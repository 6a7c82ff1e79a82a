"""Handlers that put dilemmas to a person, and store, list and forget the answers."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import delete, select, update

from sync_hermes.access.call import Call, Handler, followed_by, handles
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.permissions import visible_people
from sync_hermes.access.tables import people
from sync_hermes.api import interview as api
from sync_hermes.api.fields import AboutPerson
from sync_hermes.core.errors import Invalid, NotFound
from sync_hermes.core.sql import page_of, upsert
from sync_hermes.core.text import fold, shorten
from sync_hermes.people.interview.dilemmas import dilemmas
from sync_hermes.people.interview.selection import most_informative
from sync_hermes.people.profiles.learner import rebuild_profiles
from sync_hermes.people.signals.hypotheticals import leanings
from sync_hermes.people.signals.models import Quote
from sync_hermes.people.signals.store import disputed_signals, hypotheticals_of
from sync_hermes.people.signals.tables import interview_answers
from sync_hermes.people.signals.text import TextReader


def handlers(reader: TextReader, changed: Callable[[Call], None]) -> list[Handler]:
    """`changed` refreshes the precedents of the call's person."""
    return [
        handles(api.GET_INTERVIEW, get_interview),
        followed_by(changed, handles(api.ANSWER_DILEMMA, partial(answer_dilemma, reader))),
        handles(api.LIST_INTERVIEW_ANSWERS, list_answers),
        followed_by(changed, handles(api.FORGET_INTERVIEW_ANSWER, forget_answer)),
        followed_by(changed, handles(api.FORGET_INTERVIEW, forget_interview)),
    ]


def get_interview(call: Call, _: AboutPerson) -> api.Interview:
    own = call.person.id
    put = set(call.db.scalars(select(interview_answers.c.dilemma).filter_by(person_id=own)))
    left = [dilemma for dilemma in dilemmas().values() if dilemma.id not in put]
    answers, disputed = hypotheticals_of(call.db, [own])[own], disputed_signals(call.db, [own])[own]
    found, upcoming = leanings(answers, disputed), None
    if left:
        one = most_informative(left, answers, {*found, *disputed}, seed=own)
        upcoming = api.Dilemma(id=one.id, question=one.question, options=one.options_for(own))
    return api.Interview(
        person=call.person.handle,
        answered=len(answers),
        skipped=len(put) - len(answers),
        left=len(left),
        leanings=found,
        next=upcoming,
    )


def answer_dilemma(reader: TextReader, call: Call, new: api.NewDilemmaAnswer) -> api.Interview:
    if not (dilemma := dilemmas().get(new.dilemma)):
        raise NotFound(f"There is no dilemma '{shorten(new.dilemma)}'. Get the interview's next.")
    by_wording = {fold(text): signal for signal, text in dilemma.options.items()}
    taken = by_wording.get(fold(new.choice or ""))
    if new.choice and not taken:
        raise Invalid(f"'{shorten(new.choice)}' is none of its options. Give one as it is written.")
    row = {
        "person_id": call.person.id,
        "dilemma": dilemma.id,
        "question": dilemma.question,
        "offered": list(dilemma.options),
        "choice": taken and dilemma.options[taken],
        "taken": taken,
        "why": new.why,
        "quotes": _quotes_in(reader, new.why),
        "answered_at": call.at,
    }
    lock_tenant(call)
    upsert(call.db, interview_answers, ["person_id", "dilemma"], [row])
    call.target.object_id = dilemma.id
    return _changed(call, new)


def list_answers(call: Call, query: api.DilemmaAnswerQuery) -> api.DilemmaAnswers:
    listed = (
        select(*interview_answers.c[tuple(api.DilemmaAnswer.model_fields)])
        .filter_by(person_id=call.person.id)
        .order_by(interview_answers.c.answered_at.desc(), interview_answers.c.dilemma)
    )
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.DilemmaAnswers(answers=[api.DilemmaAnswer(**row) for row in rows], total=total)


def forget_answer(call: Call, named: api.DilemmaId) -> api.Interview:
    lock_tenant(call)
    that = delete(interview_answers).filter_by(person_id=call.person.id, dilemma=named.dilemma)
    if not call.db.execute(that).rowcount:
        raise NotFound(
            f"There is no answer to '{shorten(named.dilemma)}'. "
            "`sync-hermes interview --answers` lists them."
        )
    call.target.object_id = named.dilemma
    return _changed(call, named)


def forget_interview(call: Call, about: AboutPerson) -> api.Interview:
    lock_tenant(call)
    call.db.execute(delete(interview_answers).filter_by(person_id=call.person.id))
    return _changed(call, about)


def reread_reasons(reader: TextReader, call: Call) -> set[int]:
    """Rereads all the tenant's interview reasons after an upgrade. Returns who has answers."""
    in_tenant = select(interview_answers).join(people).where(visible_people(call))
    answers = call.db.execute(in_tenant).all()
    read = {why: _quotes_in(reader, why) for why in {answer.why for answer in answers}}
    lock_tenant(call)
    for answer in answers:
        same = {"person_id": answer.person_id, "dilemma": answer.dilemma, "why": answer.why}
        call.db.execute(update(interview_answers).filter_by(**same).values(quotes=read[answer.why]))
    answerers = {answer.person_id for answer in answers}
    rebuild_profiles(call, answerers)
    return answerers


def _quotes_in(reader: TextReader, why: str) -> dict[str, Quote]:
    [found] = reader.reasons([why]) if why else [[]]
    return {one.signal: Quote(one.quote, one.strength) for one in found}


def _changed(call: Call, about: AboutPerson) -> api.Interview:
    rebuild_profiles(call, [call.person.id])
    return get_interview(call, about)
