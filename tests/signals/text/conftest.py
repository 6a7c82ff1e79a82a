import pytest

from sync_hermes.language.embedder import Embedder
from sync_hermes.signals.text import TextReader


@pytest.fixture(scope="session")
def reader() -> TextReader:
    return TextReader(Embedder())
