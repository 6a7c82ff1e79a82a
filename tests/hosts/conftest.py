import pytest

from tests.support.hermes import Hermes
from tests.support.samples import CAUTIOUS, rows_of
from tests.support.scripted_model import scripted_model


@pytest.fixture
def key(sqlite_site):
    """An agent key for a person whose choices are cautious."""
    sqlite_site.record(rows_of("member", CAUTIOUS))
    return sqlite_site.key("member")


@pytest.fixture
def hermes(tmp_path):
    with scripted_model() as model:
        yield Hermes(tmp_path / "hermes", model)
