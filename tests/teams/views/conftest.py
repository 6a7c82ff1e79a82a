import pytest

from sync_hermes.api import team_views
from sync_hermes.api.trust import GET_TRUST_RECOMMENDATION

OPERATIONS = {
    "alignment": team_views.GET_TEAM_ALIGNMENT,
    "alignment-map": team_views.GET_ALIGNMENT_MAP,
    "voice": team_views.GET_VOICE_EQUITY,
    "fault-lines": team_views.GET_FAULT_LINES,
    "relevant-voices": team_views.FIND_RELEVANT_VOICES,
    "trust": GET_TRUST_RECOMMENDATION,
}


@pytest.fixture
def view():
    """Asks for a view as the operator."""

    def ask(site, name, team="crew", **arguments):
        return site.operator.call(OPERATIONS[name], team=team, **arguments)

    return ask


@pytest.fixture
def all_views():
    """Every view's reply over HTTP."""

    def ask(client, team="crew"):
        asked = {"relevant-voices": {"question": "Is this too expensive, or too risky?"}}
        return {n: client.get(f"/team/{team}/{n}", params=asked.get(n)) for n in OPERATIONS}

    return ask
