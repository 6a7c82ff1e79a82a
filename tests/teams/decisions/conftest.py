import pytest

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.core.settings import LlmSettings
from tests.support.scripted_model import scripted_model


def _with_crew(site):
    for person in ("mara.lind", "theo", "ines@example.com"):
        site.operator.call(ADD_MEMBER, team="crew", person=person)
    return site


@pytest.fixture
def crew(site):
    return _with_crew(site)


@pytest.fixture
def sqlite_crew(sqlite_site):
    return _with_crew(sqlite_site)


@pytest.fixture
def model():
    with scripted_model() as model:
        yield model


@pytest.fixture
def llm_crew(crew, model):
    return crew.beside(llm=LlmSettings(f"http://127.0.0.1:{model.port}/v1", "scripted"))
