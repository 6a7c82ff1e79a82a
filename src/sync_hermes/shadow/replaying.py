"""One step of a team's replay. It predicts with no lock held, and saves what is still true."""

import time
from collections.abc import Callable
from functools import cache

from sqlalchemy import Connection, select

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.tables import people
from sync_hermes.api import shadow as api
from sync_hermes.api.fields import AboutTeam
from sync_hermes.choices.store import scenario_of
from sync_hermes.choices.tables import scenarios
from sync_hermes.core.errors import Unavailable
from sync_hermes.core.named import Named
from sync_hermes.forecasts.store import count_choices, load_votes
from sync_hermes.language.llm import Llm
from sync_hermes.ledger import jobs
from sync_hermes.profiles.past import profile_before
from sync_hermes.shadow import llm_predictor, staleness, store
from sync_hermes.shadow.context_reading import ReadContext
from sync_hermes.shadow.contexts import Contexts
from sync_hermes.shadow.models import Snapshot
from sync_hermes.shadow.own_model import LEARNED_FROM, Replay, stretch_around
from sync_hermes.shadow.staleness import Mark, Stamp, stamp_of
from sync_hermes.shadow.team_figures import team_figures
from sync_hermes.signals.store import disputed_signals

_LLM_CHOICES = 50
_LLM_SECONDS = 15  # No choice is begun after this, so that other jobs get their turn.
_LARGE_TEAM = 5_000  # Choices. Its figures are too slow to leave to whoever asks first.


def predictor_name(llm: Llm | None) -> str:
    return f"llm:{llm.model}" if llm else api.OWN_MODEL


def count_pending(db: Connection, team_id: int, stamp: Stamp) -> int:
    return max(0, store.count_unpruned(db, team_id) - stamp.current)


class Replayer:
    def __init__(
        self, contexts: Contexts, read: Callable[[str], ReadContext], llm: Llm | None
    ) -> None:
        self._contexts = contexts
        self._read = read
        self._llm = llm

    def step(self, call: Call, _: AboutTeam) -> api.Replayed:
        """Our own model goes first, and waits for no LLM."""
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
        # A new generation means that snapshots were dropped meanwhile, and ours may hold what went.
        if made and now.generation == mark.generation:
            saved = store.save(db, team_id, predictor, made, before=now.stale_from)
        elif not made and now.stale_from < staleness.NEVER:
            staleness.drop_stale(db, team_id)
        names = {api.OWN_MODEL, predictor_name(self._llm)}
        pending = {
            name: count_pending(db, team_id, stamp_of(db, team_id, name)) for name in sorted(names)
        }
        # A large team gets one step more, in which its figures are computed with no lock held.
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
        start, end = stretch_around(store.position_of(db, team_id, first.id))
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
        read, made = cache(self._read), []
        for vote in stretch:
            if (snapshot := known.get(vote.choice_id)) is None:
                context = contexts.get(vote.choice_id)
                snapshot = replay.predict(
                    vote, (context.id, read(context.text)) if context else None
                )
                made.append(snapshot)
            replay.recall(snapshot)
            replay.add(vote)
        if not made and staleness.mark_of(db, team_id) == mark and first.id not in known:
            raise Unavailable(
                "The team's choices are yet to be read by this release, which takes the embedding "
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
            block = profile_before(db, Named(*person), team_id, choice_id).context_block
            context = contexts.get(choice_id)
            try:
                made.append(
                    llm_predictor.predict(
                        llm,
                        known[choice_id],
                        scenario_of(scenario),
                        block,
                        context and context.text,
                    )
                )
            except Unavailable:
                if not made:
                    raise
                break  # What was paid for is kept. The next step meets the fault again.
        return made
