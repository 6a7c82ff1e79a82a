"""The made-up team that `demo` shows."""

from dataclasses import replace
from pathlib import Path

from sync_hermes.access.call import Caller
from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY, LIST_KEYS, REVOKE_KEY, IssuedKey
from sync_hermes.api.choices import RECORD_CHOICES
from sync_hermes.api.client import Client
from sync_hermes.api.decisions import QUERY_HISTORY
from sync_hermes.api.profiles import GET_PROFILE, Profile
from sync_hermes.api.sign_ins import CREATE_LOGIN_LINK, LoginLink
from sync_hermes.app import demo_work
from sync_hermes.app.service import InProcess, Service
from sync_hermes.choices.readers import read_path
from sync_hermes.core.clock import system_clock
from sync_hermes.core.progress import Progress
from sync_hermes.core.settings import Settings
from sync_hermes.door.admission import Knock

SAMPLE = Path(__file__).with_name("made_up_team.csv")
TEAM = "sample"
CONTRASTING = ("mara", "theo")

_KEY_LABEL = "demo"
_LINK_MINUTES = 120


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


def open_console(settings: Settings, url: str) -> LoginLink:
    """Signs in the first person, as the team's owner. The first run gives the team some work."""
    person, colleague = CONTRASTING
    with Service(settings) as service:
        operator = service.as_operator()
        if not operator.call(QUERY_HISTORY, team=TEAM, standing="all").total:
            operator.call(ADD_MEMBER, team=TEAM, person=person, role="owner")
            agent = _agent_of(service, person)
            demo_work.decide(operator, TEAM, system_clock().date())
            demo_work.ask(operator, TEAM, agent)
            demo_work.propose(operator, person, agent)
            demo_work.hand_over(agent, _agent_of(service, colleague), TEAM)
        return operator.call(CREATE_LOGIN_LINK, person=person, url=url, minutes=_LINK_MINUTES)


def _agent_of(service: Service, person: str) -> Client:
    issued = service.as_operator().call(
        CREATE_KEY, person=person, scopes=["ledger"], label="sample"
    )
    [caller] = service.door.admit([Knock(issued.key, "", "cli", "demo")])
    assert isinstance(caller, Caller), "a new key is admitted"
    return Client(InProcess(service.door, caller))
