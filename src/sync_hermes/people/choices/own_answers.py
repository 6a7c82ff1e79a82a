"""Records choices that a person gave earlier, in a draft or in a sealed answer.

Their author was verified then, so this module checks no permissions and enrols nobody.
"""

import re
from collections.abc import Collection, Sequence

from sync_hermes.access import directory
from sync_hermes.access.call import Call
from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.people.choices import store
from sync_hermes.people.choices.models import Learner, Plan
from sync_hermes.people.choices.planning import EditRights, plan_rows

_ASKED = re.compile(r"ask-\d+-[0-9a-f]{8}")


def ref_for_question(call: Call, question_id: int) -> str:
    """Returns a scenario ref for a team question. It is unguessable, so nobody has taken it."""
    return f"ask-{question_id}-{call.id[-8:]}"


def is_asked(ref: str) -> bool:
    return bool(_ASKED.fullmatch(ref))


def check_none_asked(call: Call, plan: Plan, stored: Collection[str]) -> None:
    """Raises if the plan writes to the scenario of a team question.

    An import could otherwise rewrite a first choice, or the answers behind a logged decision. A key
    may not invent such a ref either, since a question's answers are published at once.
    """
    for ref in plan.changed_scenarios.union(ref for _, ref in (*plan.writes, *plan.pending)):
        if ref in stored and is_asked(ref):
            raise Conflict(
                f"Nothing was recorded: '{ref}' is a question that was put to the team. Each "
                "person answers that themselves, in the console or with `question answer`."
            )
        if call.caller.person and is_asked(ref):
            raise Invalid(
                f"Nothing was recorded: ids such as '{ref}' are kept for questions that are put "
                "to the team. Give the scenario another id."
            )


def study(call: Call, rows: Sequence[ChoiceRow], learner: Learner) -> None:
    """Does the learner's slow work for these rows. Call it before taking the tenant's lock."""
    learner.study(plan_rows(rows, {}, EditRights.NOTHING, False, call.at))


def record(
    call: Call, rows: Sequence[ChoiceRow], learner: Learner, *, relayed: bool = False
) -> None:
    """Records the rows in the call's team. The caller must hold the tenant's lock.

    With `relayed`, each choice is marked as recorded by its own person instead of the caller.
    """
    stored = store.load(call.db, call.team.id, {row.scenario_id for row in rows})
    plan = plan_rows(rows, stored, EditRights.NOTHING, False, call.at)
    if plan.bad_rows:
        raise Invalid(f"Nothing was recorded: {plan.bad_rows[0].cause}.")
    everyone = directory.find_people(call, plan.people.values())
    recorders = {key: everyone[key[0]].id for key in plan.writes} if relayed else None
    learner.learn(store.write(call, plan, everyone, recorders))
