"""Updates option embeddings and refits a team's weights as choices change."""

from collections.abc import Iterable

import numpy as np
from sqlalchemy import select

from sync_hermes.access.call import Call
from sync_hermes.api.forecasts import FIT_FORECASTS
from sync_hermes.core.language.embedder import Embedder, Vectors
from sync_hermes.core.sql import chunks, upsert
from sync_hermes.people.choices.models import Change, Plan
from sync_hermes.people.forecasts import store
from sync_hermes.people.forecasts.model.ballots import safe_to_use
from sync_hermes.people.forecasts.model.fitting import fit
from sync_hermes.people.forecasts.tables import option_readings
from sync_hermes.people.signals.store import STORED_FLOAT
from sync_hermes.people.signals.tables import scenario_readings
from sync_hermes.work.ledger import jobs

# With fewer votes than this, weights are fitted on each call, which is quick.
FEWEST_TO_STORE = 300

_SAMPLE = 3_000
_GROWTH = 0.1


class ForecastLearner:
    """Runs after `ProfileLearner`, since it needs the `scenario_readings` that that one writes."""

    def __init__(self, embedder: Embedder, call: Call) -> None:
        self._embedder = embedder
        self._call = call
        self._meanings: dict[str, Vectors] = {}

    def study(self, plan: Plan) -> None:
        stated = (text for ref in plan.changed_scenarios for text in plan.scenarios[ref].options)
        self._read([*stated, *(answer.choice for answer in plan.writes.values())])

    def learn(self, change: Change) -> None:
        if not (change.pairs or change.changed_scenario_ids or change.published):
            return
        call = self._call
        touched = change.changed_scenario_ids | {scenario for _, scenario in change.pairs}
        for part in chunks(touched, 500):
            self._save_options(part, again=change.reread)
        # New votes count without a refit, so only a large import refits within the call.
        choices = store.count_published(call.db, change.team_id)
        if call.caller.person and not (change.redescribed or change.published):
            return  # No published vote has changed.
        if change.deleted:
            store.save_fit(call.db, change.team_id, 0, None)
        if len(change.rationales) >= _GROWTH * choices:
            fit_team(call, change.team_id)
        elif choices > max(
            FEWEST_TO_STORE, (1 + _GROWTH) * store.choices_at_last_fit(call.db, change.team_id)
        ):
            jobs.enqueue_once(call, FIT_FORECASTS.name, change.team_id)

    def _save_options(self, scenario_ids: list[int], again: bool) -> None:
        listed = (
            select(*scenario_readings.c["scenario_id", "stances"], option_readings.c.options)
            .outerjoin(
                option_readings, option_readings.c.scenario_id == scenario_readings.c.scenario_id
            )
            .where(scenario_readings.c.scenario_id.in_(scenario_ids))
        )
        changed = {
            row.scenario_id: list(row.stances)
            for row in self._call.db.execute(listed)
            if again or set(row.stances) != set(row.options or ())
        }
        self._read(text for options in changed.values() for text in options)
        rows = [
            {"scenario_id": scenario_id, "options": options, "vectors": self._stored(options)}
            for scenario_id, options in changed.items()
        ]
        upsert(self._call.db, option_readings, ["scenario_id"], rows)

    def _stored(self, options: list[str]) -> bytes:
        return np.array([self._meanings[text] for text in options], STORED_FLOAT).tobytes()

    def _read(self, texts: Iterable[str]) -> None:
        new = [text for text in dict.fromkeys(texts) if text not in self._meanings]
        vectors = self._embedder.embed(new, self._call.progress)
        self._meanings.update(zip(new, vectors, strict=True))


def fit_team(call: Call, team_id: int) -> int:
    """Fits and saves a team's weights. Every member uses them, so only published votes count."""
    choices = store.count_published(call.db, team_id)
    votes = store.load_published(call.db, team_id)[0] if choices >= FEWEST_TO_STORE else []
    counted = safe_to_use(votes)
    fitted = fit(counted, _SAMPLE, call.progress) if len(counted) >= FEWEST_TO_STORE else None
    store.save_fit(call.db, team_id, choices, fitted)
    return choices
