import pytest

LIMIT = 20  # Calls a minute, so that the limit is soon reached.


@pytest.fixture(autouse=True)
def _low_limit(_own_environment, monkeypatch):
    monkeypatch.setenv("SYNC_RATE_LIMIT", str(LIMIT))
