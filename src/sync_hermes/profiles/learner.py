"""Learns when choices change, so that a read has nothing left to compute."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import select

from sync_hermes.access.call import Call
from sync_hermes.access.tables import people
from sync_hermes.choices.models import Change, Plan
from sync_hermes.core.sql import chunks
from sync_hermes.profiles import store
from sync_hermes.profiles.building import build_profile
from sync_hermes.signals import store as evidence
from sync_hermes.signals.expectation import Teammates
from sync_hermes.signals.history import Reason, Setting
from sync_hermes.signals.reading import Readings
from sync_hermes.signals.text import TextReader, reference_shares


class ProfileLearner:
    def __init__(self, reader: TextReader, call: Call) -> None:
        self._call = call
        self._readings = Readings(reader, call.progress)

    def study(self, plan: Plan) -> None:
        self._readings.study(plan)

    def learn(self, change: Change) -> None:
        """A score is relative to teammates, so one person's choice can move others' profiles."""
        db = self._call.db
        affected = {person_id for person_id, _ in change.pairs}
        affected |= evidence.people_who_answered(db, self._readings.save_scenarios(db, change))
        if self._readings.save_reasons(db, change):
            affected |= evidence.people_with_reasons(db, change.team_id)
        rebuild_profiles(self._call, affected)


def rebuild_profiles(call: Call, person_ids: Collection[int]) -> None:
    teams: dict[int, Teammates] = {}
    settings: dict[int, Setting] = {}
    reasons: dict[int, list[Reason]] = defaultdict(list)
    for team_id in evidence.teams_chosen_in(call.db, person_ids):
        history = evidence.team_history(call.db, team_id)
        teams[team_id] = Teammates(history, reference_shares())
        settings |= history.settings
        for reason in history.reasons:
            reasons[reason.person_id].append(reason)
    done = 0
    for part in chunks(person_ids, 200):
        picks = evidence.picks_of(call.db, part, settings)
        disputed = evidence.disputed_signals(call.db, part)
        answers = evidence.hypotheticals_of(call.db, part)
        named = call.db.execute(select(people.c.id, people.c.handle).where(people.c.id.in_(part)))
        built = {
            id_: build_profile(handle, reasons[id_], picks[id_], teams, disputed[id_], answers[id_])
            for id_, handle in named
        }
        store.save(call.db, built)
        done += len(part)
        call.progress("Building profiles", done, len(person_ids))
