import pytest

from sync_hermes.api.merging import MERGE_PEOPLE


@pytest.fixture
def merge():
    """As the operator."""

    def run(site, old="old", into="new", **arguments):
        return site.operator.call(MERGE_PEOPLE, old=old, into=into, **arguments)

    return run
