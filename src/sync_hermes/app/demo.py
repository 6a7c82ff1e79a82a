"""The made-up team that `demo` shows."""

from dataclasses import replace
from pathlib import Path

from sync_hermes.api.access import CREATE_KEY, LIST_KEYS, REVOKE_KEY, IssuedKey
from sync_hermes.api.choices import RECORD_CHOICES
from sync_hermes.api.profiles import GET_PROFILE, Profile
from sync_hermes.app.service import Service
from sync_hermes.choices.readers import read_path
from sync_hermes.core.progress import Progress
from sync_hermes.core.settings import Settings

SAMPLE = Path(__file__).with_name("made_up_team.csv")
TEAM = "sample"
CONTRASTING = ("mara", "theo")

_KEY_LABEL = "demo"


def demo_settings(settings: Settings) -> Settings:
    """A store of its own, so that made-up people never mix with real ones."""
    return replace(settings, home=settings.home / "demo", database_url=None)


def load_demo(settings: Settings, progress: Progress) -> tuple[list[Profile], IssuedKey]:
    """The contrasting profiles, and an agent key for the first, in place of the last run's."""
    person = CONTRASTING[0]
    with Service(settings) as service:
        operator = service.as_operator(progress)
        operator.call(RECORD_CHOICES, team=TEAM, choices=read_path(SAMPLE).rows)
        for key in operator.call(LIST_KEYS, person=person).keys:
            if key.label == _KEY_LABEL and not key.revoked_at:
                operator.call(REVOKE_KEY, id=key.id)
        profiles = [operator.call(GET_PROFILE, person=handle) for handle in CONTRASTING]
        return profiles, operator.call(CREATE_KEY, person=person, label=_KEY_LABEL)
