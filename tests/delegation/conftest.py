import pytest

from tests.support.remote import remote_machine
from tests.support.scripted_model import scripted_model


@pytest.fixture
def machine(tmp_path):
    """Not yet added as a remote."""
    with scripted_model() as model, remote_machine(tmp_path / "remote", model) as machine:
        yield machine


@pytest.fixture
def box(machine, sqlite_site):
    """Added as `box`, with its worker installed. The site only spares each test a migration."""
    machine.add()
    machine.install()
    return machine
