"""Runs one step of a team's replay: predicts without a lock, then saves what is still valid."""

import time
from collections.abc import Callable
from functools import cache

from sqlalchemy import Connection, select

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.tables import people
from sync_hermes.api import evaluation as api
from sync_hermes.api.fields import AboutTeam
from sync_hermes.core.errors import Unavailable
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.language.llm import Llm
from sync_hermes.core.named import Named
from sync_hermes.people.choices.models import Scenario
from sync_hermes.people.choices.tables import scenarios
from sync_hermes.people.editions.store import IS_SETTLED, choice_ids_where
from sync_hermes.people.evaluation import llm_predictor, prompts, staleness, store
from sync_hermes.people.evaluation.context_features import ContextFeatures
from sync_hermes.people.evaluation.contexts import Contexts
from sync_hermes.people.evaluation.models import Snapshot
from sync_hermes.people.evaluation.own_model import LEARNED_FROM, Replay, checkpoints_around
from sync_hermes.people.evaluation.staleness import Mark, Stamp, stamp_of
from sync_hermes.people.evaluation.team_figures import team_figures
from sync_hermes.people.forecasts.store import count_choices, load_votes
from sync_hermes.people.signals.store import disputed_signals
from sync_hermes.work.ledger import jobs

_LLM_CHOICES = 50
_LLM_SECONDS = 15  # No prediction starts after this long, so that other jobs can run.
_LARGE_TEAM = 5_000  # With this many choices, figures are too slow to compute on request.


def predictor_name(llm: Llm | None) -> str:
    return f"llm:{llm.model}" if llm else api.OWN_MODEL


def count_pending(db: Connection, team_id: int, stamp: Stamp) -> int:
    return max(0, store.count_unpruned(db, team_id) - stamp.current)


class Replayer:
    def __init__(
        self,
        contexts: Contexts,
        read: Callable[[str], ContextFeatures],
        embedder: Embedder,
        llm: Llm | None,
    ) -> None:
        self._contexts = contexts
        self._read = read
        self._embedder = embedder
        self._llm = llm

    def step(self, call: Call, _: AboutTeam) -> api.Replayed:
        """Predicts some choices. The built-in model goes first, so it never waits for an LLM."""
        db, team_id = call.db, call.team.id
        mark = staleness.mark_of(db, team_id)
        predictor, made = api.OWN_MODEL, self._by_own_model(call, mark)
        if not made and self._llm and mark.stale_from == staleness.NEVER:
            predictor, made = predictor_name(self._llm), self._by_llm(call, self._llm)
        is_large = count_choices(db, team_id) >= _LARGE_TEAM
        if is_large and not made and mark.stale_from == staleness.NEVER:
            team_figures(call, predictor, stamp_of(db, team_id, predictor))

        lock_tenant(call)
        now, saved = staleness.mark_of(db, team_id), 0
        # A new generation means that snapshots were dropped meanwhile, so these may use deleted
        # data.
        if made and now.generation == mark.generation:
            saved = store.save(db, team_id, predictor, made, before=now.stale_from)
        elif not made and now.stale_from < staleness.NEVER:
            staleness.drop_stale(db, team_id)
        names = {api.OWN_MODEL, predictor_name(self._llm)}
        pending = {
            name: count_pending(db, team_id, stamp_of(db, team_id, name)) for name in sorted(names)
        }
        # A large team gets one more step, which computes its figures without a lock.
        if any(pending.values()) or (is_large and (saved or now.stale_from < staleness.NEVER)):
            jobs.enqueue_once(call, api.REPLAY_CHOICES.name, team_id)
        return api.Replayed(replayed=saved, pending=pending)

    def _by_own_model(self, call: Call, mark: Mark) -> list[Snapshot]:
        db, team_id = call.db, call.team.id
        first = db.execute(
            store.unpredicted(team_id, api.OWN_MODEL, mark.stale_from).limit(1)
        ).first()
        if first is None:
            return []
        start, end = checkpoints_around(store.position_of(db, team_id, first.id))
        earlier, stretch = load_votes(db, team_id, start, end - start)
        contexts = self._contexts.in_force(db, [vote.choice_id for vote in stretch])
        owners = {vote.person_id for vote in stretch if vote.choice_id in contexts}
        learned_from = [vote.choice_id for vote in earlier[-LEARNED_FROM:]]
        held = store.with_context(db, team_id, owners)
        known = store.load(db, {*learned_from, *held, *(vote.choice_id for vote in stretch)})

        disputed = disputed_signals(db, {vote.person_id for vote in stretch})
        replay = Replay(earlier, [known[id_] for id_ in learned_from if id_ in known], disputed)
        for vote in earlier:
            if vote.choice_id in held and vote.choice_id in known:
                replay.recall(known[vote.choice_id])
        unsettled = choice_ids_where(db, team_id, ~IS_SETTLED)
        read, made = cache(self._read), []
        for vote in stretch:
            if (snapshot := known.get(vote.choice_id)) is None:
                context = contexts.get(vote.choice_id)
                snapshot = replay.predict(
                    vote,
                    (context.id, read(context.text)) if context else None,
                    alone=vote.choice_id in unsettled,
                )
                made.append(snapshot)
            replay.recall(snapshot)
            replay.add(vote)
        if not made and staleness.mark_of(db, team_id) == mark and first.id not in known:
            raise Unavailable(
                "This release must reread the team's choices first, which needs the embedding "
                "model. The service's log says why it did not load."
            )
        return made

    def _by_llm(self, call: Call, llm: Llm) -> list[Snapshot]:
        db, team_id = call.db, call.team.id
        lacking = store.unpredicted(team_id, predictor_name(llm), staleness.NEVER)
        rows = db.execute(lacking.limit(_LLM_CHOICES)).all()
        known = store.load(db, [row.id for row in rows])
        contexts = self._contexts.in_force(db, known)
        deadline = time.monotonic() + _LLM_SECONDS
        made: list[Snapshot] = []
        for choice_id, person_id, scenario_id in rows:
            person = db.execute(
                select(people.c.id, people.c.handle).filter_by(id=person_id)
            ).first()
            scenario = db.execute(select(scenarios).filter_by(id=scenario_id)).first()
            if not (person and scenario and choice_id in known) or time.monotonic() > deadline:
                break
            asked = Scenario.of(scenario)
            profile = prompts.write_profile(db, self._embedder, Named(*person), choice_id, asked)
            context = contexts.get(choice_id)
            try:
                made.append(
                    llm_predictor.predict(
                        llm, known[choice_id], asked, profile, context and context.text
                    )
                )
            except Unavailable:
                if not made:
                    raise
                break  # Keep the predictions that were paid for. The next step retries.
        return made
