"""The files and the hook's protocol, as Claude Code documents them. Claude Code is not run."""

import json
import stat
import subprocess

import pytest

from sync_hermes.api.access import LIST_KEYS, REVOKE_KEY
from sync_hermes.hosts.claude_code.project import Project
from tests.support.samples import row
from tests.support.site import command, command_json

SERVERS = {"mcpServers": {"notes": {"command": "notes-mcp"}}}
SETTINGS = {
    "env": {"OTHER": "1"},
    "permissions": {"allow": ["Bash(ls)"]},
    "hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "true"}]}]},
}


@pytest.fixture
def project(sqlite_site, key, tmp_path):
    project = Project(tmp_path / "my project")
    project.settings.parent.mkdir(parents=True)
    project.servers.write_text(json.dumps(SERVERS))
    project.settings.write_text(json.dumps(SETTINGS))
    for _ in range(2):
        flags = ("--project", project.folder, "--url", sqlite_site.url)
        command("claude-code", "install", *flags, env={"SYNC_API_KEY": key})
    return project


def fire(project, event, session="first"):
    """What our hook adds to the conversation, if anything."""
    [hook] = json.loads(project.settings.read_text())["hooks"][event][-1]["hooks"]
    arguments = [
        part.replace("${CLAUDE_PROJECT_DIR}", str(project.folder)) for part in hook["args"]
    ]
    sent = json.dumps({"hook_event_name": event, "session_id": session, "prompt": "Ship it?"})
    done = subprocess.run([hook["command"], *arguments], input=sent, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    if not done.stdout:
        return None
    added = json.loads(done.stdout)["hookSpecificOutput"]
    assert added["hookEventName"] == event
    return added["additionalContext"]


def test_install_adds_to_what_is_there_and_uninstall_leaves_just_that(sqlite_site, project, key):
    settings = json.loads(project.settings.read_text())
    assert json.loads(project.servers.read_text())["mcpServers"]["sync"] == {
        "type": "http",
        "url": f"{sqlite_site.url}/api/agent/v1/mcp",
        "headers": {"Authorization": "Bearer ${SYNC_API_KEY}"},
    }
    assert settings["env"] == {"OTHER": "1", "SYNC_API_KEY": key}
    assert len(settings["hooks"]["UserPromptSubmit"]) == 2
    assert stat.S_IMODE(project.settings.stat().st_mode) == 0o600
    assert command_json("doctor", cwd=project.folder)["ok"]

    command("claude-code", "uninstall", cwd=project.folder)

    assert json.loads(project.servers.read_text()) == SERVERS
    assert json.loads(project.settings.read_text()) == SETTINGS
    assert list(project.skills.iterdir()) == []
    assert command("doctor", "--project", project.folder, check=False).returncode == 1


def test_git_would_not_commit_the_key(project, key):
    def git(*arguments):
        return subprocess.run(
            ["git", *arguments], cwd=project.folder, capture_output=True, text=True
        )

    git("init")
    git("add", "--all")

    assert ".mcp.json" in git("grep", "--cached", "-l", "SYNC_API_KEY").stdout
    assert git("grep", "--cached", key).stdout == ""


def test_the_hook_adds_the_briefing_only_when_it_is_new_to_the_conversation(sqlite_site, project):
    first = fire(project, "UserPromptSubmit")
    assert sqlite_site.profile("member").context_block in first
    assert fire(project, "UserPromptSubmit") is None
    assert fire(project, "UserPromptSubmit", session="second")
    assert "lead with caution" in fire(project, "SessionStart")

    assert fire(project, "PostToolUse") is None
    assert fire(project, "UserPromptSubmit") not in (None, first)

    sqlite_site.record([row(scenario="one more")])
    assert "13 choices" in fire(project, "UserPromptSubmit")

    sqlite_site.operator.call(REVOKE_KEY, id=sqlite_site.operator.call(LIST_KEYS).keys[0].id)
    assert "You have no profile" in fire(project, "UserPromptSubmit")
    assert fire(project, "UserPromptSubmit") is None


@pytest.mark.parametrize(("version", "is_ok"), [("2.1.99", False), ("2.1.139", True)])
def test_doctor_knows_a_claude_code_too_old_for_the_hook(project, tmp_path, version, is_ok):
    (tmp_path / "claude").write_text(f"#!/bin/sh\necho '{version} (Claude Code)'\n")
    (tmp_path / "claude").chmod(0o755)

    done = command("doctor", cwd=project.folder, env={"PATH": str(tmp_path)}, check=False)

    assert (done.returncode == 0, "claude update" not in done.stdout) == (is_ok, is_ok)
