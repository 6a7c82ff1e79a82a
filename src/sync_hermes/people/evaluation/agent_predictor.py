"""Has a person's own agent predict their choices: hands out a task, and stores the answer.

An open task is not stored. Its answer names the choice and the revision of the person's history.
"""

import random
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, select

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api import evaluation as api
from sync_hermes.api.evaluation import Condition
from sync_hermes.core.errors import Conflict, Invalid
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.text import fold, listed
from sync_hermes.people.choices.models import Scenario
from sync_hermes.people.choices.store import IN_ORDER
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.evaluation import prompts, store
from sync_hermes.people.evaluation.models import Snapshot, prediction_from
from sync_hermes.people.evaluation.staleness import NEVER, is_unpruned
from sync_hermes.people.evaluation.tables import IS_BY_AGENT, snapshots
from sync_hermes.people.precedents.tables import history_revisions
from sync_hermes.people.profiles.past import moment_of

_INSTRUCTIONS = (
    f"{prompts.TASK} Answer with one JSON object and nothing else. It maps the letter of each "
    "option to the probability that they choose it, and the probabilities add up to 1."
)


class _Due(NamedTuple):
    choice_id: int
    team_id: int
    scenario: Scenario
    options: list[str]  # In the order in which they are shown.
    taken: int
    dated: bool


def start_prediction(
    embedder: Embedder, call: Call, query: api.PredictionQuery
) -> api.StartedPrediction:
    # Read the revision first, so that any later change invalidates the task.
    revision = _revision(call)
    if not (due := next(_due(call, choices.c.id.not_in(query.skip)), None)):
        return api.StartedPrediction(task=None)
    call.target.object_id = str(due.choice_id)
    task = api.PredictionTask(
        choice_id=due.choice_id,
        revision=revision,
        known_at=moment_of(call.db, due.choice_id),
        instructions=_INSTRUCTIONS,
        profile=prompts.write_profile(call.db, embedder, call.person, due.choice_id, due.scenario),
        question=prompts.write_question(due.scenario, due.options),
        letters=prompts.letters_for(due.options),
    )
    return api.StartedPrediction(task=task)


def submit_prediction(call: Call, given: api.NewPrediction) -> api.SavedPrediction:
    lock_tenant(call)
    due = next(_due(call, choices.c.id == given.choice_id), None)
    if not due or given.revision != _revision(call):
        raise Conflict(
            "That task is answered already, or the person's choices have changed since it was "
            "made. Nothing was stored. Start another."
        )
    call.target.object_id = str(due.choice_id)
    letters = prompts.letters_for(due.options)
    predictions = {}
    for condition, odds in ((Condition.A, given.without), (Condition.C, given.with_profile)):
        if sorted(odds) != letters or not sum(odds.values()):
            raise Invalid(f"Give a probability for each of {listed(letters)}, and not all 0.")
        predictions[condition] = prediction_from([odds[letter] for letter in letters])
    made = Snapshot(
        due.choice_id,
        call.person.id,
        context_id=None,
        options=due.options,
        predictions=predictions,
        taken=due.taken,
        in_hindsight=given.in_hindsight or not due.dated,
    )
    predictor = f"{api.OWN_AGENT}:{given.model}"
    store.save(call.db, due.team_id, predictor, [made], before=NEVER)
    return api.SavedPrediction(predictor=predictor)


def _due(call: Call, where: ColumnElement[bool]) -> Iterator[_Due]:
    """Yields unpredicted choices, newest first: the agent's memory has changed least since those.

    Only stated options are offered. Any others would be colleagues' answers, which no key may read.
    """
    unpredicted = (
        select(scenarios, choices.c.id.label("choice_id"), *choices.c["choice", "dated"])
        .join_from(choices, scenarios)
        .where(choices.c.person_id == call.person.id, where, is_unpruned(scenarios.c.team_id))
        .where(~exists().where(snapshots.c.choice_id == choices.c.id, IS_BY_AGENT))
        .order_by(*(column.desc() for column in IN_ORDER))
    )
    for row in call.db.execute(unpredicted).all():
        # Shuffle, since models favour some positions and the chosen option is often listed first.
        # Sorting removes the stated order, and the seed gives the same order when the answer
        # arrives.
        options = sorted(row.options)
        random.Random(row.choice_id).shuffle(options)
        folded = [fold(option) for option in options]
        if 2 <= len(options) <= prompts.MOST_OPTIONS and fold(row.choice) in folded:
            taken = folded.index(fold(row.choice))
            yield _Due(row.choice_id, row.team_id, Scenario.of(row), options, taken, row.dated)


def _revision(call: Call) -> str:
    theirs = select(history_revisions.c.revision).filter_by(person_id=call.person.id)
    return call.db.scalar(theirs) or "none"
