"""Which tests are marked `slow`, and so left out of `make check`.

A test is slow if it runs on PostgreSQL, needs anything in `tests/needs.py`, or starts a process,
whether in its own code or through a fixture or a helper. The product's code is not looked into.
Mark any other test that takes seconds with `@pytest.mark.slow`, or its module with `pytestmark`.
"""

import inspect
from functools import cache
from types import CodeType

_SLOW_MODULES = {"tests.needs", "tests.support.forked", "subprocess", "multiprocessing"}
# Its code names PostgreSQL, but only the variant with that parameter goes there.
_ON_EITHER_DATABASE = "any_settings"


def is_slow(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    if any(isinstance(value, str) and value == "postgresql" for value in parameters):
        return True
    fixtures = [
        definition.func
        for name, definitions in item._fixtureinfo.name2fixturedefs.items()
        if name != _ON_EITHER_DATABASE
        for definition in definitions
    ]
    return any(map(_leads_to_something_slow, [item.function, *fixtures]))


@cache
def _leads_to_something_slow(function):
    """Follows the names in its code through the tests' own functions and classes."""
    seen, waiting = set(), [function]
    while waiting:
        one = waiting.pop()
        module = one.__name__ if inspect.ismodule(one) else one.__module__ or ""
        if module in _SLOW_MODULES:
            return True
        if one not in seen and module.startswith("tests."):
            seen.add(one)
            waiting += _used_by(one)
    return False


def _used_by(one):
    """The modules, classes and functions that a function names, or that a class is made of."""
    if inspect.isfunction(one):
        one = inspect.unwrap(one.hypothesis.inner_test if hasattr(one, "hypothesis") else one)
        used = map(one.__globals__.get, _names_in(one.__code__))
    else:
        used = [*vars(one).values(), *getattr(one, "__bases__", ())]
    unwrapped = (inspect.unwrap(each) for each in used if callable(each) or inspect.ismodule(each))
    kinds = inspect.ismodule, inspect.isclass, inspect.isfunction
    return [each for each in unwrapped if any(is_kind(each) for is_kind in kinds)]


def _names_in(code):
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*map(_names_in, inner))
