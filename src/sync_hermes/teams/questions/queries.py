"""Lists and shows questions. Before the reveal, a member sees only their answer and a count."""

from typing import Any

from sqlalchemy import select

from sync_hermes.access import membership
from sync_hermes.access.call import Call
from sync_hermes.access.tables import members, people
from sync_hermes.api import questions as api
from sync_hermes.api.access_rules import Role
from sync_hermes.core.sql import page_of
from sync_hermes.core.text import fold
from sync_hermes.teams.questions import store
from sync_hermes.teams.questions.store import Answer, QuestionRow
from sync_hermes.teams.questions.tables import questions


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
    # Put unnamed people last, since their place in alphabetical order would identify them.
    named = _named_members(call)
    seen.sort(key=lambda one: (False, "") if fold(one.handle) in named else (True, one.rationale))
    return api.QuestionInFull(
        **_fields(api.QuestionInFull, {**asked._mapping, "result": store.result_of(asked, seen)}),
        may_steer=may_steer(call, asked),
        own=own and _shown(own, {fold(name) for name in (own.handle, *own.moved_by)}),
        answers=[_shown(one, named) for one in seen[page.offset :][: page.limit]],
    )


def in_full(call: Call, id_: int) -> api.QuestionInFull:
    return get_question(call, api.QuestionPage(team=call.team.handle, id=id_))


def may_steer(call: Call, asked: QuestionRow) -> bool:
    me = call.caller.person
    role = membership.role_of(call, call.team, me) if me else Role.OWNER
    return bool(role and (role.covers(Role.ADMIN) or (me and me.id == asked.asker_id)))


def _fields(model: type[api.TeamQuestion], row: dict[str, Any]) -> dict[str, object]:
    known = {**row, **(row["result"] or {}), "decision": row["decision_id"]}
    return {name: value for name, value in known.items() if name in model.model_fields}


def _named_members(call: Call) -> set[str]:
    theirs = select(people.c.folded).join(members).where(members.c.team_id == call.team.id)
    return set(call.db.scalars(theirs.where(~people.c.opted_out)))


def _shown(given: Answer, named: set[str]) -> api.TeamAnswer:
    return api.TeamAnswer(
        person=given.handle if fold(given.handle) in named else None,
        choice=given.choice,
        first_choice=given.first_choice,
        rationale=given.rationale,
        moved_by=[handle for handle in given.moved_by if fold(handle) in named],
    )
