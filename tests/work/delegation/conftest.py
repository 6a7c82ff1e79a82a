import pytest

from tests.support.remote import remote_machine
from tests.support.scripted_model import scripted_model


@pytest.fixture
def machine(tmp_path):
    """A machine that has not been added as a remote yet."""
    with scripted_model() as model, remote_machine(tmp_path / "remote", model) as machine:
        yield machine


@pytest.fixture
def box(machine, sqlite_site):
    """The machine as the remote `box`, with its worker installed. The site saves a migration."""
    machine.add()
    machine.install()
    return machine
