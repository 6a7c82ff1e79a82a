"""What a member sees of a question. Before the reveal, that is their own answer and a count."""

from collections import Counter
from collections.abc import Iterable

from sqlalchemy import select

from sync_hermes.access import membership
from sync_hermes.access.call import Call
from sync_hermes.access.tables import members, people
from sync_hermes.api import questions as api
from sync_hermes.api.rules import Role
from sync_hermes.core.paging import page_of
from sync_hermes.core.text import fold
from sync_hermes.questions import store
from sync_hermes.questions.store import Asked, Given
from sync_hermes.questions.tables import questions


def list_questions(call: Call, query: api.QuestionQuery) -> api.Questions:
    listed = store.of_team(call).order_by(~store.IS_OPEN, questions.c.id.desc())
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    found = [api.TeamQuestion(**_fields(api.TeamQuestion, dict(row))) for row in rows]
    return api.Questions(questions=found, total=total)


def get_question(call: Call, page: api.QuestionPage) -> api.QuestionInFull:
    asked = store.find(call, page)
    given, me = store.answers_to(call, asked), call.caller.person
    own = next((one for one in given if me and one.person_id == me.id), None)
    seen = given if asked.revealed_at else []
    # By handle alone, an unnamed person's place would tell who they are.
    seen.sort(key=lambda one: (one.opted_out, one.rationale if one.opted_out else ""))
    named = _named_members(call)
    return api.QuestionInFull(
        **_fields(api.QuestionInFull, dict(asked._mapping)),
        may_steer=may_steer(call, asked),
        own=own and _shown(own, {fold(name) for name in (own.handle, *own.moved_by)}),
        first_counts=_tally(asked, (one.first_choice for one in seen)) if seen else {},
        counts=_tally(asked, (one.choice for one in seen)) if seen else {},
        answers=[_shown(one, named) for one in seen[page.offset :][: page.limit]],
    )


def in_full(call: Call, id_: int) -> api.QuestionInFull:
    return get_question(call, api.QuestionPage(team=call.team.handle, id=id_))


def may_steer(call: Call, asked: Asked) -> bool:
    me = call.caller.person
    role = membership.role_of(call, call.team, me) if me else Role.OWNER
    return bool(role and (role.covers(Role.ADMIN) or (me and me.id == asked.asker_id)))


def _fields(model: type[api.TeamQuestion], row: dict[str, object]) -> dict[str, object]:
    known = {**row, "decision": row["decision_id"]}
    return {name: value for name, value in known.items() if name in model.model_fields}


def _named_members(call: Call) -> set[str]:
    theirs = select(people.c.folded).join(members).where(members.c.team_id == call.team.id)
    return set(call.db.scalars(theirs.where(~people.c.opted_out)))


def _shown(given: Given, named: set[str]) -> api.TeamAnswer:
    return api.TeamAnswer(
        person=given.handle if fold(given.handle) in named else None,
        choice=given.choice,
        first_choice=given.first_choice,
        rationale=given.rationale,
        moved_by=[handle for handle in given.moved_by if fold(handle) in named],
    )


def _tally(asked: Asked, chosen: Iterable[str | None]) -> dict[str, int]:
    return dict.fromkeys(asked.options, 0) | Counter(filter(None, chosen))
