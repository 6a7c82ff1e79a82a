"""What some tests need from the machine. Where it is absent they skip; in CI they fail."""

import os
from pathlib import Path
from typing import NoReturn

import pytest

ROOT = Path(__file__).parent.parent


def missing(what: str) -> NoReturn:
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide {what}")
    pytest.skip(f"needs {what}")


def shared_data(name: str) -> Path:
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        missing(f"the public data set ../shared/data/{name}")
    return path
