import pytest

from tests.support.skills import EMAIL, Owner, Synced, write


@pytest.fixture
def owner(site):
    return Owner(site)


@pytest.fixture
def sqlite_owner(sqlite_site):
    return Owner(sqlite_site)


@pytest.fixture
def synced(sqlite_owner, tmp_path):
    synced = Synced(sqlite_owner, tmp_path / "home" / "skills")
    write(synced.email, EMAIL)
    assert synced.sync().sent == ["email"]
    return synced


@pytest.fixture
def locked(synced):
    synced.owner.lock("email")
    synced.sync()
    return synced
