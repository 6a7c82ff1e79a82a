"""The files and the hook's protocol, as Claude Code documents them. Claude Code is not run."""

import json
import os
import stat
import subprocess

import pytest

from sync_hermes.api.access import LIST_KEYS, REVOKE_KEY
from sync_hermes.hosts.claude_code.project import Project
from tests.support.samples import CAUTIOUS, row
from tests.support.site import command, command_json

RISKY = "Should we go ahead with no backup plan?"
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


def fire(project, event, session="first", prompt="Fix the typo.", start=None):
    """What our hook adds to the conversation, if anything."""
    [hook] = json.loads(project.settings.read_text())["hooks"][event][-1]["hooks"]
    arguments = [
        part.replace("${CLAUDE_PROJECT_DIR}", str(start or project.folder)) for part in hook["args"]
    ]
    sent = json.dumps({"hook_event_name": event, "session_id": session, "prompt": prompt})
    done = subprocess.run([hook["command"], *arguments], input=sent, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    if not done.stdout:
        return None
    added = json.loads(done.stdout)["hookSpecificOutput"]
    assert added["hookEventName"] == event
    return added["additionalContext"]


def headers_from(project, start=None, url=None):
    """What the MCP server is sent when Claude Code was started in that folder."""
    server = json.loads(project.servers.read_text())["mcpServers"]["sync"]
    env = {"PATH": os.environ["PATH"], "CLAUDE_CODE_MCP_SERVER_URL": url or server["url"]}
    helper = ["sh", "-c", server["headersHelper"]]
    done = subprocess.run(helper, cwd=start or project.folder, env=env, capture_output=True)
    return json.loads(done.stdout) if done.returncode == 0 else None


def git(project, *arguments):
    words = ["git", "-c", "user.name=Me", "-c", "user.email=me@example.com", *arguments]
    return subprocess.run(words, cwd=project.folder, capture_output=True, text=True)


def test_install_adds_to_what_is_there_and_uninstall_leaves_just_that(sqlite_site, project, key):
    settings = json.loads(project.settings.read_text())
    server = json.loads(project.servers.read_text())["mcpServers"]["sync"]
    assert (server["type"], server["url"]) == ("http", f"{sqlite_site.url}/api/agent/v1/mcp")
    assert settings["env"] == {"OTHER": "1"}
    assert headers_from(project)["Authorization"] == f"Bearer {key}"
    assert headers_from(project, url="https://other.example.com/api/agent/v1/mcp") is None
    assert len(settings["hooks"]["UserPromptSubmit"]) == 2
    assert stat.S_IMODE(project.key_file.stat().st_mode) == 0o600
    assert command_json("doctor", cwd=project.folder)["ok"]

    command("claude-code", "uninstall", cwd=project.folder)

    assert json.loads(project.servers.read_text()) == SERVERS
    assert json.loads(project.settings.read_text()) == SETTINGS
    assert list(project.skills.iterdir()) == []
    assert not project.key_file.exists()
    assert command("doctor", "--project", project.folder, check=False).returncode == 1


def test_git_would_not_commit_the_key(project, key):
    git(project, "init")
    git(project, "add", "--all")

    assert ".mcp.json" in git(project, "grep", "--cached", "-l", "headersHelper").stdout
    assert git(project, "grep", "--cached", "-e", key, "-e", str(project.folder)).stdout == ""


@pytest.mark.parametrize("where", ["my project/src/deep", "worktree/src"])
def test_a_session_in_a_subfolder_or_a_worktree_has_the_profile(project, key, tmp_path, where):
    git(project, "init")
    git(project, "add", "--all")
    git(project, "commit", "-m", "Start")
    git(project, "worktree", "add", tmp_path / "worktree")
    start = tmp_path / where
    start.mkdir(parents=True)

    assert "lead with caution" in fire(project, "UserPromptSubmit", start=start)
    assert headers_from(project, start)["Authorization"] == f"Bearer {key}"
    assert command_json("doctor", cwd=start)["ok"]
    assert list(start.iterdir()) == []


def test_doctor_fails_in_a_subfolder_where_claude_code_runs_no_hook(project):
    (project.folder / "src").mkdir()

    done = command("doctor", cwd=project.folder / "src", check=False)

    assert (done.returncode, "git repository" in done.stdout) == (1, True)


def test_a_project_of_the_last_release_works_until_install_moves_its_key(sqlite_site, project, key):
    servers, settings = (json.loads(it.read_text()) for it in (project.servers, project.settings))
    del servers["mcpServers"]["sync"]["headersHelper"]
    servers["mcpServers"]["sync"]["headers"] = {"Authorization": "Bearer ${SYNC_API_KEY}"}
    settings["env"]["SYNC_API_KEY"] = key
    project.servers.write_text(json.dumps(servers))
    project.settings.write_text(json.dumps(settings))
    project.key_file.unlink()

    assert "lead with caution" in fire(project, "UserPromptSubmit")
    assert "every Bash command" in str(command_json("doctor", cwd=project.folder))

    command("claude-code", "install", "--url", sqlite_site.url, cwd=project.folder)

    assert key not in project.settings.read_text()
    assert headers_from(project)["Authorization"] == f"Bearer {key}"
    assert "every Bash command" not in str(command_json("doctor", cwd=project.folder))


@pytest.mark.parametrize("is_trusted", [False, True])
def test_doctor_says_when_the_folder_is_not_trusted(project, tmp_path, is_trusted):
    state = {"projects": {str(project.folder): {"hasTrustDialogAccepted": is_trusted}}}
    (tmp_path / ".claude.json").write_text(json.dumps(state))

    report = command_json("doctor", cwd=project.folder, env={"CLAUDE_CONFIG_DIR": str(tmp_path)})

    assert ("trust the folder" in str(report)) is not is_trusted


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


def test_the_hook_gives_a_precedent_once_and_again_after_a_compaction(project):
    assert "(From Sync," not in fire(project, "UserPromptSubmit")

    near = fire(project, "UserPromptSubmit", prompt=RISKY)

    assert near.startswith("(From Sync,")
    assert f'"Go ahead with plan s1?" Chose "No" over "Yes". Reason: "{CAUTIOUS[1]}"' in near
    assert fire(project, "UserPromptSubmit", prompt=RISKY) is None
    assert "(From Sync," not in fire(project, "SessionStart", prompt=None)
    assert fire(project, "UserPromptSubmit", prompt=RISKY) == near


def test_a_hook_that_may_not_send_messages_gives_the_most_telling_precedents(sqlite_site, project):
    installing = ("claude-code", "install", "--project", project.folder, "--url", sqlite_site.url)
    command(*installing, "--no-send-messages")
    command(*installing)  # The refusal lasts.

    told = fire(project, "UserPromptSubmit", prompt=RISKY)

    assert "Sync does not see their messages" in told
    assert told.count("Reason: ") == 5
    assert fire(project, "UserPromptSubmit", prompt="Should we risk an outage?") is None


@pytest.mark.parametrize(("version", "is_ok"), [("2.1.99", False), ("2.1.139", True)])
def test_doctor_knows_a_claude_code_too_old_for_the_hook(project, tmp_path, version, is_ok):
    (tmp_path / "claude").write_text(f"#!/bin/sh\necho '{version} (Claude Code)'\n")
    (tmp_path / "claude").chmod(0o755)

    done = command("doctor", cwd=project.folder, env={"PATH": str(tmp_path)}, check=False)

    assert (done.returncode == 0, "claude update" not in done.stdout) == (is_ok, is_ok)
