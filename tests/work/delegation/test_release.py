import ast
import sys

from sync_hermes.hosts.delegation.release import Release
from sync_hermes.standalone.contracts.policy import Policy
from tests.needs import ROOT


def imports_of(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def outside_the_standard_library(*sources):
    names = (name for source in sources for name in imports_of(source))
    return {name for name in names if name.partition(".")[0] not in sys.stdlib_module_names}


def test_the_worker_imports_only_the_standard_library_and_what_it_carries():
    """Includes imports inside functions, which a test run might never reach."""
    files = Release.of(Policy(name="box", owner="ada")).files
    del files["policy.json"]
    carried = {n.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for n in files}

    imported = outside_the_standard_library(*files.values())

    assert "sync_hermes.standalone.runner" in imported
    assert imported - carried == set()


def test_the_installer_imports_only_the_standard_library():
    installer = ROOT / "src/sync_hermes/hosts/delegation/installer.py"

    assert outside_the_standard_library(installer.read_text()) == set()
