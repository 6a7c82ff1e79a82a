"""Records a member's answer: sealed before the reveal, and as an ordinary choice after it."""

from sync_hermes.access import directory, membership
from sync_hermes.access.call import Call
from sync_hermes.access.permissions import authorize_team
from sync_hermes.api import questions as api
from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.api.questions import Stage
from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.named import Named
from sync_hermes.core.sql import upsert
from sync_hermes.core.text import fold, listed, one_line, shorten
from sync_hermes.people.choices import own_answers
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.teams.questions import queries, store
from sync_hermes.teams.questions.store import Answer, QuestionRow
from sync_hermes.teams.questions.tables import sealed_answers


def answer_question(
    new_learner: NewLearner, call: Call, new: api.NewTeamAnswer
) -> api.QuestionInFull:
    me, learner = call.caller.person, new_learner(call)
    assert me, "the operator answers nothing"
    call.target.person = me
    if (asked := store.find(call, new)).stage == Stage.DISCUSSING:
        own_answers.study(call, [row_of(call, asked, _after_reveal(call, asked, me, new))], learner)
    directory.lock_tenant(call)
    authorize_team(call, new.team)  # Check again under the lock, in case they were just removed.
    asked = store.find(call, new)
    if asked.stage == Stage.DISCUSSING:
        own_answers.record(
            call, [row_of(call, asked, _after_reveal(call, asked, me, new))], learner
        )
    elif asked.stage != Stage.SEALED:
        raise Conflict(f"Question {asked.id} is {asked.stage}, and takes no more answers.")
    elif new.moved_by:
        raise Invalid("Name who moved you after the discussion. This round is each on their own.")
    else:
        whose = {"question_id": asked.id, "person_id": me.id}
        said = {"choice": option_of(asked, new.choice), "rationale": new.rationale}
        upsert(call.db, sealed_answers, list(whose), [whose | said])
    return queries.in_full(call, asked.id)


def option_of(asked: QuestionRow, choice: str) -> str:
    options: list[str] = asked.options
    for option in options:
        if fold(option) == fold(choice):
            return option
    raise Invalid(f"'{shorten(choice)}' is no option. Take one of: {' | '.join(options)}")


def row_of(call: Call, asked: QuestionRow, given: Answer, scenario: str | None = None) -> ChoiceRow:
    return ChoiceRow(
        person=given.handle,
        scenario=scenario or asked.scenario,
        **{name: getattr(asked, name) for name in ("question", "context", "category", "options")},
        choice=given.choice,
        first_choice=given.first_choice,
        rationale=given.rationale,
        moved_by=given.moved_by,
        decided_at=call.at,
    )


def _after_reveal(call: Call, asked: QuestionRow, me: Named, new: api.NewTeamAnswer) -> Answer:
    """Validates an answer given after the reveal. A member who had none gets no first choice."""
    before = next((one for one in store.answers_to(call, asked) if one.person_id == me.id), None)
    choice, first = option_of(asked, new.choice), before and before.first_choice
    if before and choice != before.choice and one_line(new.rationale) == one_line(before.rationale):
        raise Invalid(f"That was your reason for '{before.choice}'. Say why you now take another.")
    if new.moved_by and choice == first:
        raise Invalid("You keep your first choice, so name nobody as having moved you.")
    return Answer(me.id, me.handle, False, choice, new.rationale, first, _movers(call, me, new))


def _movers(call: Call, me: Named, new: api.NewTeamAnswer) -> tuple[str, ...]:
    others = set(membership.members_by_handle(call).values()) - {me}
    found = directory.find_people(call, new.moved_by)
    if strays := [
        f"'{shorten(one)}'" for one in new.moved_by if found.get(fold(one)) not in others
    ]:
        raise Invalid(f"Name other members of {call.team.handle}, and not {listed(strays)}.")
    return tuple(found[fold(one)].handle for one in new.moved_by)
