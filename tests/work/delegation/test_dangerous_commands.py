"""Only the contract confirms a dangerous command. Hermes and sshd are real, and the model is
scripted: it also approves whatever Hermes asks it to judge."""

from pathlib import Path

import pytest

from tests.support.remote import DONE, script
from tests.support.scripted_model import calls

FREE = {"operation": "Tidy up", "rollback": "None", "free_terminal": True}


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("config.yaml", "# Hermes's defaults."),
        ("config.yaml", "approvals: {mode: 'off'}"),
        ("config.yaml", "command_allowlist: ['rm *', recursive delete, delete in root path]"),
        (".env", "HERMES_YOLO_MODE=1"),
    ],
)
def test_nothing_in_the_home_approves_a_command_that_is_not_listed(box, file, line):
    with (box.hermes.home / file).open("a") as settings:
        settings.write(f"{line}\n")
    kept, made = script(box.home / "kept/file", ""), box.home / "made"
    remove, touch = f"rm -rf {kept.parent}", f"touch {made}"

    result = box.run(
        box.plan("INFRA_CHANGE", FREE),
        calls("terminal", command=remove),
        calls("terminal", command=touch),
        DONE,
    )

    assert (kept.exists(), made.exists(), box.model.reviews) == (True, True, [])
    observed = result["observed_by_the_worker"]
    assert observed["side_effects"] == [f"terminal: {touch}"]
    assert observed["refused_calls"] == [f"terminal: {remove}"]


def test_a_runtime_that_runs_tools_outside_hermes_is_not_started(box):
    config = box.hermes.home / "config.yaml"
    config.write_text(
        config.read_text().replace("model:\n", "model:\n  api_mode: codex_app_server\n", 1)
    )

    result = box.run(box.plan("INFRA_OBSERVE", {"purpose": "Look", "commands": ["true"]}))

    assert (result["status"], box.model.requests) == ("FAILED", [])
    assert "where no gate sees them" in Path(result["evidence"]["path"]).read_text()
