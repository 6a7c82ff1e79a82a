"""Reconstructs what was known of a person before one of their choices. It writes nothing.

Corrections apply whenever they were made, so a withdrawn quote is never evidence.
"""

from datetime import UTC, datetime

from sqlalchemy import Connection, select

from sync_hermes.api.profiles import StoredProfile
from sync_hermes.core.named import Named
from sync_hermes.people.choices.store import made_before
from sync_hermes.people.choices.tables import choices
from sync_hermes.people.precedents.models import PastDecision
from sync_hermes.people.precedents.store import choices_of, dilemmas_of
from sync_hermes.people.principles.store import Before, for_agents
from sync_hermes.people.profiles.building import build_profile
from sync_hermes.people.signals import store as evidence
from sync_hermes.people.signals.expectation import Teammates
from sync_hermes.people.signals.text import reference_shares


def profile_before(db: Connection, person: Named, choice_id: int) -> StoredProfile:
    """Builds the profile from all choices in the person's teams strictly before that one."""
    own, moment = person.id, moment_of(db, choice_id)
    histories = {
        team_id: evidence.team_history(db, team_id, before=choice_id)
        for team_id in sorted(evidence.teams_chosen_in(db, [own]))
    }
    scenario_infos = {
        id_: one for it in histories.values() for id_, one in it.scenario_infos.items()
    }
    answered = {one.scenario for one in _dilemmas_before(db, own, moment)}
    return build_profile(
        person.handle,
        [reason for it in histories.values() for reason in it.reasons if reason.person_id == own],
        evidence.picks_of(db, [own], scenario_infos, before=choice_id)[own],
        {team_id: Teammates(it, reference_shares()) for team_id, it in histories.items()},
        evidence.disputed_signals(db, [own])[own],
        [one for one in evidence.hypotheticals_of(db, [own])[own] if one.dilemma in answered],
        for_agents(db, [own], Before(choice_id, moment))[own],
    )


def decisions_before(db: Connection, person_id: int, choice_id: int) -> list[PastDecision]:
    earlier = choices_of(db, [person_id], made_before(choice_id))[person_id]
    return earlier + _dilemmas_before(db, person_id, moment_of(db, choice_id))


def moment_of(db: Connection, choice_id: int) -> datetime:
    """Returns when a choice became known: its date, or its recording time if that is earlier.

    For a choice that has just been deleted it returns the epoch, so that nothing comes before it.
    """
    times = db.execute(select(*choices.c["decided_at", "recorded_at"]).filter_by(id=choice_id))
    moment: datetime = min(times.first() or [datetime.fromtimestamp(0, UTC)])
    return moment


def _dilemmas_before(db: Connection, person_id: int, moment: datetime) -> list[PastDecision]:
    return [one for one in dilemmas_of(db, [person_id])[person_id] if one.decided_at < moment]
