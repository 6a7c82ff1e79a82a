"""Recomputes all derived data after a merge, in every team that the merge affects."""

from collections import defaultdict
from dataclasses import replace

from sync_hermes.access import membership
from sync_hermes.access.call import Call, Target
from sync_hermes.app.merging.choices import affected_choices
from sync_hermes.app.merging.models import Merge
from sync_hermes.core.named import Named
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.people.choices.models import Answer, Learner, Plan, Scenario
from sync_hermes.people.evaluation.staleness import drop_of_person
from sync_hermes.people.forecasts.learner import fit_team
from sync_hermes.people.forecasts.store import choices_at_last_fit
from sync_hermes.people.profiles.learner import rebuild_profiles
from sync_hermes.people.signals.store import people_with_reasons, teams_chosen_in


class MergeLearner:
    """Runs one learner for each team, since a learner works on its call's team only."""

    def __init__(self, new_learner: NewLearner, call: Call) -> None:
        self._new_learner = new_learner
        self._call = call
        self._learners: dict[Named, Learner] = {}

    def study(self, old: Named, into: Named) -> None:
        plans: dict[Named, Plan] = defaultdict(Plan)
        for row in affected_choices(self._call, old, into):
            plan = plans[Named(row.team_id, row.team)]
            plan.scenarios[row.ref] = Scenario.of(row)
            plan.writes[row.person, row.ref] = Answer.of(row)
        for team, plan in plans.items():
            self._learner_in(team).study(plan)

    def learn(self, merge: Merge) -> None:
        call, into = self._call, merge.into
        chosen_in = teams_chosen_in(call.db, [into.id])
        membership.invalidate_views(call, {*chosen_in, *call.db.scalars(membership.teams_of(into))})
        for team, change in merge.changes.items():
            self._learner_in(team).learn(change)
            if not choices_at_last_fit(call.db, team.id):  # Otherwise a job refits it later.
                fit_team(call, team.id)

        # The old handle's corrections and context now apply in the person's other teams too.
        others = chosen_in - {team.id for team in merge.changes}
        teammates = (people_with_reasons(call.db, team_id) for team_id in others)
        rebuild_profiles(call, {into.id}.union(*teammates))
        drop_of_person(replace(call, target=Target(person=into)))

    def _learner_in(self, team: Named) -> Learner:
        if team not in self._learners:
            self._learners[team] = self._new_learner(replace(self._call, target=Target(team=team)))
        return self._learners[team]
