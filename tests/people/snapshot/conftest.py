import pytest

from tests.support.snapshot import snapshot_stand_in


@pytest.fixture(autouse=True)
def hub(_own_environment, monkeypatch):
    """Starts a stand-in before each test's site reads its settings, so none reaches Snapshot."""
    with snapshot_stand_in() as hub:
        monkeypatch.setenv("SYNC_SNAPSHOT_STAND_IN", hub.api)
        monkeypatch.setattr("sync_hermes.people.snapshot.hub.API", hub.api)
        monkeypatch.setattr("sync_hermes.people.snapshot.hub.sleep", hub.sleep)
        yield hub
