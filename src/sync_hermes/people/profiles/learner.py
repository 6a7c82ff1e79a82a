"""Rebuilds profiles when choices change, so that a read computes nothing."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import select

from sync_hermes.access.call import Call
from sync_hermes.access.tables import people
from sync_hermes.core.sql import chunks
from sync_hermes.people.choices.models import Change, Plan
from sync_hermes.people.principles.store import for_agents
from sync_hermes.people.profiles import store
from sync_hermes.people.profiles.building import build_profile
from sync_hermes.people.signals import store as evidence
from sync_hermes.people.signals.expectation import Teammates
from sync_hermes.people.signals.extraction import Extractor
from sync_hermes.people.signals.labels import drop_outdated_labels
from sync_hermes.people.signals.models import Reason, ScenarioInfo
from sync_hermes.people.signals.text import TextReader, reference_shares


class ProfileLearner:
    def __init__(self, reader: TextReader, call: Call) -> None:
        self._call = call
        self._extractor = Extractor(reader, call.progress)

    def study(self, plan: Plan) -> None:
        self._extractor.study(plan)

    def learn(self, change: Change) -> None:
        """Rebuilds teammates' profiles too, since scores are relative to teammates."""
        db = self._call.db
        affected = {person_id for person_id, _ in change.pairs}
        affected |= evidence.people_who_answered(db, self._extractor.save_scenarios(db, change))
        affected |= evidence.people_who_answered(db, {id_ for _, id_ in change.published})
        had_labels = drop_outdated_labels(db, change)
        if self._extractor.save_reasons(db, change) or had_labels or change.published:
            affected |= evidence.people_with_reasons(db, change.team_id)
        rebuild_profiles(self._call, affected)


def rebuild_with_teammates(call: Call) -> None:
    """Rebuilds the profiles of the call's person and of teammates, who are compared with them."""
    affected = {call.person.id}
    for team_id in evidence.teams_chosen_in(call.db, [call.person.id]):
        affected |= evidence.people_with_reasons(call.db, team_id)
    rebuild_profiles(call, affected)


def rebuild_profiles(call: Call, person_ids: Collection[int]) -> None:
    teams: dict[int, Teammates] = {}
    scenario_infos: dict[int, ScenarioInfo] = {}
    reasons: dict[int, list[Reason]] = defaultdict(list)
    for team_id in evidence.teams_chosen_in(call.db, person_ids):
        history = evidence.team_history(call.db, team_id)
        teams[team_id] = Teammates(history, reference_shares())
        scenario_infos |= history.scenario_infos
        for reason in history.reasons:
            reasons[reason.person_id].append(reason)
    done = 0
    for part in chunks(person_ids, 200):
        picks = evidence.picks_of(call.db, part, scenario_infos)
        disputed = evidence.disputed_signals(call.db, part)
        answers = evidence.hypotheticals_of(call.db, part)
        held = for_agents(call.db, part)
        named = call.db.execute(select(people.c.id, people.c.handle).where(people.c.id.in_(part)))
        built = {
            id_: build_profile(
                handle, reasons[id_], picks[id_], teams, disputed[id_], answers[id_], held[id_]
            )
            for id_, handle in named
        }
        store.save(call.db, built)
        done += len(part)
        call.progress("Building profiles", done, len(person_ids))
