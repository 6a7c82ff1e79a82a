"""The plugin's parts that a scripted OpenAI-style model does not reach."""

import ast
import re
import sys
from copy import deepcopy
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML

from sync_hermes.api.registry import OPERATIONS
from sync_hermes.hosts.hermes.install import plugin_files
from sync_hermes.hosts.skill import PROFILE, SKILLS
from sync_hermes.standalone.plugin.orchestrator_tool import TOOL
from sync_hermes.standalone.shared.audience import audience_of
from sync_hermes.standalone.shared.briefing import FEEDBACK_LINE
from sync_hermes.standalone.shared.request_text import add_to_question, add_to_system
from sync_hermes.standalone.shared.thumbs import thumb_in

USER = {"role": "user", "content": "Ship it?"}
BLOCKS = [{"type": "text", "text": "Own.", "cache_control": {"type": "ephemeral"}}]
OURS = {"type": "text", "text": "Ours."}


def test_the_plugin_needs_only_the_standard_library():
    imported = set()
    for name, source in plugin_files().items():
        for node in ast.walk(ast.parse(source if name.endswith(".py") else "")):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)

    assert "json" in imported
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names


@pytest.mark.parametrize(
    ("api_mode", "request_", "changed"),
    [
        (
            "chat_completions",
            {"messages": [USER]},
            {"messages": [{"role": "system", "content": "Ours."}, USER]},
        ),
        (
            "chat_completions",
            {"messages": [{"role": "developer", "content": BLOCKS}, USER]},
            {"messages": [{"role": "developer", "content": [*BLOCKS, OURS]}, USER]},
        ),
        ("anthropic_messages", {"system": BLOCKS, "messages": [USER]}, {"system": [*BLOCKS, OURS]}),
        ("anthropic_messages", {"messages": [USER]}, {"system": "Ours."}),
        (
            "codex_responses",
            {"instructions": "Own.", "input": [USER]},
            {"instructions": "Own.\n\nOurs."},
        ),
        (
            "bedrock_converse",
            {"system": [{"text": "Own."}], "messages": []},
            {"system": [{"text": "Own."}, {"text": "Ours."}]},
        ),
    ],
)
def test_the_briefing_ends_the_system_prompt_in_each_api(api_mode, request_, changed):
    sent = deepcopy(request_)

    add_to_system(sent, api_mode, "Ours.")

    assert sent == request_ | changed


@pytest.mark.parametrize(
    ("api_mode", "field", "content", "extended", "result"),
    [
        ("chat_completions", "messages", "Go?", "Go?\n\nOurs.", {"role": "tool", "content": "42"}),
        (
            "anthropic_messages",
            "messages",
            BLOCKS,
            [*BLOCKS, OURS],
            {"role": "user", "content": [{"type": "tool_result", "content": "42"}]},
        ),
        (
            "codex_responses",
            "input",
            [{"type": "input_image"}],
            [{"type": "input_image"}, {"type": "input_text", "text": "Ours."}],
            {"type": "function_call_output", "output": "42"},
        ),
        (
            "bedrock_converse",
            "messages",
            [{"text": "Go?"}],
            [{"text": "Go?"}, {"text": "Ours."}],
            {"role": "user", "content": [{"toolResult": {}}]},
        ),
    ],
)
def test_precedents_follow_the_users_last_message_and_no_tools_result(
    api_mode, field, content, extended, result
):
    history = [USER, {"role": "user", "content": content}, result]
    sent, before = {field: history}, deepcopy(history)

    add_to_question(sent, api_mode, "Ours.")

    assert sent == {field: [USER, {"role": "user", "content": extended}, result]}
    assert history == before


@pytest.mark.parametrize(
    ("platform", "sender", "expected"),
    [
        ("cli", "", True),
        ("telegram", "100", True),
        ("cron", "", True),
        ("telegram", "1000", False),
        ("telegram", "", False),
        ("discord", "100", False),
        ("api_server", "", False),
        ("subagent", "", False),
        ("", "200", False),
    ],
)
def test_who_is_the_owner(platform, sender, expected):
    assert audience_of(platform, sender, ["telegram:100", "cron"]).is_owner is expected


@pytest.mark.parametrize(
    ("platform", "sender", "session", "expected"),
    [
        ("telegram", "100", {"CHAT_TYPE": "dm"}, True),
        ("telegram", "100", {}, False),
        ("telegram", "100", {"KEY": "of:another:form:dm"}, False),
        ("slack", "100", {"KEY": "agent:main:slack:dm:D1", "CHAT_ID": "D1"}, True),
        ("slack", "100", {"KEY": "agent:main:slack:dm:G1", "CHAT_ID": "G1"}, False),
        ("cron", "", {}, True),
        ("signal", "100", {}, False),
        ("signal", "100", {"CHAT_TYPE": "group"}, False),
        ("", "", {"PLATFORM": "telegram"}, False),
    ],
)
def test_a_chat_is_private_only_if_known_to_be(monkeypatch, platform, sender, session, expected):
    gateway = SimpleNamespace(
        get_session_env=lambda name: session.get(name.removeprefix("HERMES_SESSION_"))
    )
    monkeypatch.setitem(sys.modules, "gateway.session_context", gateway)

    audience = audience_of(platform, sender, ["telegram:100", "slack:100", "cron", "signal"])

    assert audience.is_private is expected


@pytest.mark.parametrize(
    ("message", "answer", "expected"),
    [
        ("👍", FEEDBACK_LINE, True),
        (" 👍🏽👍🏽! ", f"**{FEEDBACK_LINE}**", True),
        ("👎️", FEEDBACK_LINE, False),
        ("👍👎", FEEDBACK_LINE, None),
        ("👍 but why?", FEEDBACK_LINE, None),
        ("👍", "Shall I delete the folder?", None),
        ([{"type": "image"}], FEEDBACK_LINE, None),
    ],
)
def test_only_a_bare_thumb_on_our_question_is_taken_as_feedback(message, answer, expected):
    history = [{"role": "assistant", "content": answer}, {"role": "user", "content": message}]

    assert thumb_in(message, history) is expected


@pytest.mark.parametrize("skill", SKILLS)
def test_a_skill_is_in_the_agent_skills_format_and_names_real_tools(skill):
    _, front, body = skill.text().split("---\n", 2)
    fields = YAML(typ="safe").load(front)
    named = set(re.findall(r"`(sync_\w+)`", body))

    assert (fields["name"], fields["description"]) == (skill.name, skill.description())
    assert len(fields["description"]) <= 1024
    assert len(named) >= 3
    assert named - {TOOL} <= {operation.tool_name for operation in OPERATIONS if operation.tool}
    assert (FEEDBACK_LINE in body) == (skill == PROFILE)
    assert "curl" not in body
