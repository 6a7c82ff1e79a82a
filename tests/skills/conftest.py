import pytest

from tests.support.skills import Owner


@pytest.fixture
def owner(site):
    return Owner(site)


@pytest.fixture
def sqlite_owner(sqlite_site):
    return Owner(sqlite_site)
