import pytest

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.people.signals.text import TextReader


@pytest.fixture(scope="session")
def reader() -> TextReader:
    return TextReader(Embedder())
