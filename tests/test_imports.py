"""Most commands under test are forked with their imports done, which would hide a bad order."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from tests.needs import ROOT


def with_packages(module):
    parts = module.split(".")
    return {".".join(parts[:end]) for end in range(1, len(parts) + 1)}


def needed_by(path, package, modules):
    """What must have loaded for the file to load."""
    for node in ast.parse(path.read_text("utf-8")).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = alias.name
                if isinstance(node, ast.ImportFrom):
                    source = resolve_name("." * node.level + (node.module or ""), package)
                    name = f"{source}.{name}" if f"{source}.{name}" in modules else source
                yield from {name} | (with_packages(name) - with_packages(package))


def test_no_import_goes_in_a_circle_so_any_module_may_be_the_first():
    source = ROOT / "src"
    paths = {
        ".".join(path.relative_to(source).with_suffix("").parts).removesuffix(".__init__"): path
        for path in source.rglob("*.py")
    }
    needs = {
        module: set(needed_by(path, ".".join(path.relative_to(source).parent.parts), paths))
        for module, path in paths.items()
    }

    order = list(TopologicalSorter(needs).static_order())

    assert order.index("sync_hermes.access.dispatch.dispatcher") < order.index(
        "sync_hermes.app.service"
    )
