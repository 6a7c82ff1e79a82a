import plistlib
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from sync_hermes.core.errors import Invalid
from sync_hermes.hosts.supervision.units import Unit
from tests.needs import missing

UNIT = Unit(
    name="example",
    description="An example",
    comment="Written by a test.",
    command=["/bin/true"],
    launchd_log=Path("/logs/example.log"),
    restart_seconds=10,
    stop_seconds=90,
    stops_its_children=True,
)
TEXTS = ["100%h {mine} <&>", "two\nUser=lines", "tab\tand \u2028 příliš", "ends in \\"]


def holding(text):
    return replace(
        UNIT, description=text, command=["/bin/true", text], environment={"FOLDER": text}
    )


@pytest.mark.parametrize("text", [*TEXTS, "carriage\rUser=return"])
def test_systemd_reads_a_users_text_as_text(text, tmp_path):
    path = tmp_path / "example.service"
    path.write_bytes(holding(text).for_systemd().encode())

    done = subprocess.run(
        [shutil.which("systemd-analyze") or missing("systemd-analyze"), "--user", "verify", path],
        env={"HOME": tmp_path, "XDG_RUNTIME_DIR": tmp_path, "SYSTEMD_LOG_LEVEL": "debug"},
        capture_output=True,
    )

    read = done.stdout.decode()
    assert (done.returncode, f"{path}:" in done.stderr.decode()) == (0, False)
    assert f"Environment: FOLDER={text}\n" in read
    assert f"Description: {text.split()[0]} " in read
    assert ("KillMode: mixed" in read, "\tUser: " in read) == (True, False)


@pytest.mark.parametrize("text", TEXTS)
def test_a_launchd_job_holds_a_users_text_as_text(text):
    job = plistlib.loads(holding(text).for_launchd().encode())

    assert (job["ProgramArguments"][1], job["EnvironmentVariables"]) == (text, {"FOLDER": text})


@pytest.mark.parametrize("text", ["carriage\rreturn", "bell\a"])
def test_text_that_a_launchd_job_cannot_hold_is_refused(text):
    with pytest.raises(Invalid, match="control character"):
        holding(text).for_launchd()
