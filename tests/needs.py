"""What some tests need from the machine. Where it is absent they skip; in CI they fail."""

import os
import shutil
from pathlib import Path
from typing import NoReturn

import psycopg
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


def shared_case(name: str) -> Path:
    path = ROOT.parent / "shared" / "cases" / name
    if not path.exists():
        missing(f"the case ../shared/cases/{name}")
    return path


def hermes_bin() -> Path:
    folder = Path(os.environ.get("SYNC_TEST_HERMES_VENV") or ROOT / ".venv-hermes") / "bin"
    if not (folder / "hermes").exists():
        missing("Hermes in .venv-hermes, which `make test` installs")
    return folder


def postgresql_url() -> str:
    """Of a database in which the tests may create schemas."""
    url = os.environ.get("SYNC_TEST_POSTGRESQL_URL") or "postgresql:///postgres"
    try:
        psycopg.connect(url, connect_timeout=5).close()
    except psycopg.OperationalError:
        missing("PostgreSQL on its local socket, or at SYNC_TEST_POSTGRESQL_URL")
    return url


def chromium() -> str:
    named = os.environ.get("SYNC_TEST_CHROMIUM")
    found = named or shutil.which("chromium") or shutil.which("chromium-browser")
    return found or missing("Chromium on the path, or at SYNC_TEST_CHROMIUM")


def sshd() -> str:
    found = shutil.which("sshd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    return found or missing("OpenSSH's sshd")
