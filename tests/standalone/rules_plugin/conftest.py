import pytest

from tests.support.hermes import Hermes
from tests.support.rules import Hooked
from tests.support.scripted_model import scripted_model


@pytest.fixture
def hermes(tmp_path):
    """A real Hermes with no rules yet, working in `tmp_path`."""
    with scripted_model() as model:
        yield Hermes(tmp_path / "hermes", model)


@pytest.fixture
def hooked(tmp_path, monkeypatch):
    """The plugin's hooks with the starter rules in force, working in `tmp_path / "work"`."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HOME", str(tmp_path))
    return Hooked(tmp_path / "hermes")
