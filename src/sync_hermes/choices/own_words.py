"""Records choices that their people gave us earlier: in a draft, or in a sealed answer.

Whose they are was settled then, so nobody is checked or enrolled here.
"""

import re
from collections.abc import Collection, Sequence

from sync_hermes.access import directory
from sync_hermes.access.call import Call
from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.choices import store
from sync_hermes.choices.models import Learner, Plan
from sync_hermes.choices.planning import Say, plan_rows
from sync_hermes.core.errors import Conflict, Invalid

_ASKED = re.compile(r"ask-\d+-[0-9a-f]{8}")


def ref_for_question(call: Call, question_id: int) -> str:
    """Unguessable, so that it is nobody's yet."""
    return f"ask-{question_id}-{call.id[-8:]}"


def check_none_asked(plan: Plan, stored: Collection[str]) -> None:
    """Else an import could rewrite a first choice, or the answers behind a logged decision."""
    for ref in plan.changed_scenarios.union(ref for _, ref in plan.writes):
        if ref in stored and _ASKED.fullmatch(ref):
            raise Conflict(
                f"Nothing was recorded: '{ref}' is a question that was put to the team. Each "
                "person answers that themselves, in the console or with `question answer`."
            )


def study(call: Call, rows: Sequence[ChoiceRow], learner: Learner) -> None:
    """The slow part, for before the lock."""
    learner.study(plan_rows(rows, {}, Say.NOTHING, False, call.at))


def record(
    call: Call, rows: Sequence[ChoiceRow], learner: Learner, *, relayed: bool = False
) -> None:
    """In the call's team, under the tenant's lock. `relayed` ones are not the caller's doing."""
    stored = store.load(call.db, call.team.id, {row.scenario_id for row in rows})
    plan = plan_rows(rows, stored, Say.NOTHING, False, call.at)
    if plan.bad_rows:
        raise Invalid(f"Nothing was recorded: {plan.bad_rows[0].cause}.")
    everyone = directory.find_people(call, plan.people.values())
    learner.learn(store.write(call, plan, everyone, by_themselves=relayed))
