import pytest

from tests.support.snapshot import snapshot_stand_in


@pytest.fixture(autouse=True)
def hub(_own_environment, monkeypatch):
    """For every test here, and before its site reads the settings: none may reach Snapshot."""
    with snapshot_stand_in() as hub:
        monkeypatch.setenv("SYNC_SNAPSHOT_STAND_IN", hub.api)
        monkeypatch.setattr("sync_hermes.daos.hub.API", hub.api)
        monkeypatch.setattr("sync_hermes.daos.hub.sleep", hub.sleep)
        yield hub
