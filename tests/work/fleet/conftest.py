import pytest
from huggingface_hub.constants import HF_HOME

from tests.support.fleet import Fleet, roster


@pytest.fixture(autouse=True)
def _own_user(monkeypatch, tmp_path):
    """Keeps the agents' homes and service units inside a temporary user home."""
    monkeypatch.setenv("HF_HOME", HF_HOME)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


@pytest.fixture
def fleet(site):
    return Fleet(site, roster("ada", "bo", "cy"))
