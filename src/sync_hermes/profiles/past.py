"""A profile as it stood before a given choice."""

from sqlalchemy import Connection

from sync_hermes.api.profiles import StoredProfile
from sync_hermes.core.named import Named
from sync_hermes.profiles.building import build_profile
from sync_hermes.signals import store as evidence
from sync_hermes.signals.expectation import Teammates
from sync_hermes.signals.text import reference_shares


def profile_before(db: Connection, person: Named, team_id: int, choice_id: int) -> StoredProfile:
    """From one team's choices, anyone's, strictly before that one. It writes and embeds nothing.

    Corrections apply whenever they were made: what a person withdrew is evidence at no date.
    """
    history = evidence.team_history(db, team_id, before=choice_id)
    return build_profile(
        person.handle,
        [reason for reason in history.reasons if reason.person_id == person.id],
        evidence.picks_of(db, [person.id], history.settings, before=choice_id)[person.id],
        {team_id: Teammates(history, reference_shares())},
        evidence.disputed_signals(db, [person.id])[person.id],
    )
