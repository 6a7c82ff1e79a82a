"""Asks an LLM to predict a choice under each condition."""

from collections.abc import Sequence

import numpy as np

from sync_hermes.api.evaluation import Condition
from sync_hermes.core.language.llm import Llm
from sync_hermes.core.quoting import quoted
from sync_hermes.people.choices.models import Scenario
from sync_hermes.people.evaluation.models import Snapshot, prediction_from
from sync_hermes.people.evaluation.prompts import MOST_OPTIONS, TASK, letters_for, write_question

_TASK = f"{TASK} Answer with one letter only."


def predict(
    llm: Llm, known: Snapshot, scenario: Scenario, profile: str, context: str | None
) -> Snapshot:
    """Predicts a choice, reusing the options and base rates of the built-in model's snapshot."""
    predictions = {}
    if 2 <= len(known.options) <= MOST_OPTIONS:
        predictions[Condition.BASE] = known.predictions[Condition.BASE]
        personal = (
            [f"What their assistant knows of them: {quoted(context, 4_000)}"] if context else []
        )
        told = {Condition.B: [profile]}
        if context:
            told |= {Condition.A: personal, Condition.C: [*personal, profile]}
        if any(known.tally):
            told[Condition.D] = [*personal, profile, _votes(known)]
        for condition, parts in told.items():
            if answer := _ask(llm, "\n\n".join([_TASK, *parts]), scenario, known.options):
                predictions[condition] = answer
        same_as_d = Condition.C if context else Condition.B
        if not any(known.tally) and same_as_d in predictions:
            predictions[Condition.D] = predictions[same_as_d]
    return known._replace(
        clues=known.clues[:0],
        predictions=predictions,
        taken=known.taken if predictions else None,
    )


def _ask(llm: Llm, system: str, scenario: Scenario, options: Sequence[str]) -> list[float] | None:
    """Averages over all rotations of the options, which cancels a model's bias for a position."""
    total = np.zeros(len(options))
    for turn in range(len(options)):
        order = [*range(turn, len(options)), *range(turn)]
        question = write_question(scenario, [options[at] for at in order])
        if (answer := llm.pick(system, question, letters_for(options))) is None:
            return None
        total[order] += answer
    return prediction_from(total)


def _votes(known: Snapshot) -> str:
    counts = zip(known.options, known.tally, strict=True)
    listed = ", ".join(f"{count} for {quoted(option, 60)}" for option, count in counts)
    return f"Their teammates have voted so far: {listed}."
