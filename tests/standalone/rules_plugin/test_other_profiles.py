import json

import pytest

from tests.support.rules import Hooked


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = tmp_path / ".hermes"
    for folder in ("profiles/work/memories", "profiles/work2", "hermes-agent", "shop", "skills"):
        (root / folder).mkdir(parents=True)
    (root / "profiles/work/.env").touch()
    (tmp_path / "project").mkdir()
    (tmp_path / "project/link").symlink_to(root / "profiles/work")
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("HOME", str(tmp_path))
    return root


def test_file_tools_need_the_flag(root):
    hooked = Hooked(root)
    moving = "*** Begin Patch\n*** Move File: a.md -> link/a.md\n*** End Patch"
    for tool, args in [
        ("write_file", {"path": "~/.hermes/profiles/work/config.yaml", "content": "x"}),
        ("patch", {"path": "../.hermes/profiles/work/SOUL.md"}),
        ("patch", {"mode": "patch", "patch": moving}),
        ("read_file", {"path": "link/.env"}),
        ("search_files", {"pattern": "x", "path": "link"}),
    ]:
        assert "profile 'work'" in hooked.call(tool, **args)
        assert hooked.blocks(tool, **args, cross_profile="false")
        assert not hooked.blocks(tool, **args, cross_profile=True)


def test_commands_and_code_need_the_comment(root):
    hooked = Hooked(root)
    for tool, argument, text in [
        ("terminal", "command", "echo x >> $HERMES_HOME/profiles/work/SOUL.md"),
        ("terminal", "command", 'cat "${HOME}"/.hermes/profiles/*/.env'),
        ("terminal", "command", "cd ~/.hermes/profiles 2>/dev/null && rm -r work"),
        ("terminal", "command", "bash -c 'ls link'"),
        ("terminal", "command", "tar c --directory=link/memories ."),
        ("process", "data", "cat ~/.hermes/profiles/work/.env"),
        ("execute_code", "code", '(Path.home() / ".hermes" / "profiles" / "work").iterdir()'),
    ]:
        assert "`# cross_profile=true`" in hooked.call(tool, **{argument: text}), text
        assert not hooked.blocks(tool, **{argument: f"{text}  # cross_profile=true"})
    assert hooked.blocks("terminal", command="ls", workdir=str(root / "profiles/work"))


def test_everyday_commands_go_through(root):
    hooked = Hooked(root)
    for command in [
        "ls ~/.hermes/profiles ~/.hermes/skills",
        "hermes profile list",
        "ls ~/*/profiles/work",
        "cat profiles/work/notes.md",
        "curl https://example.com/profiles/work/",
        "git log HEAD~3 ~nobody-here",
        "echo " + "a/b " * 50_000 + "x" * 100_000,
    ]:
        assert not hooked.blocks("terminal", command=command), command[:80]
    assert not hooked.blocks("execute_code", code="print(2 * 3)")


def test_a_named_profile_keeps_out_of_the_default_and_its_siblings(root):
    hooked = Hooked(root / "profiles/work")
    for path in ("config.yaml", ".env", "skills/a/SKILL.md", "sessions/1", "profiles/work2/a"):
        assert hooked.blocks("read_file", path=str(root / path)), path
    for path in ("profiles/work/a", "hermes-agent/cli.py", "shop/skills/a.py", "kanban.db"):
        assert not hooked.blocks("write_file", path=str(root / path), content="x"), path


def test_what_two_profiles_share_by_a_link_is_open(root):
    (root / "profiles/work/skills").symlink_to(root / "skills")
    assert not Hooked(root / "profiles/work").blocks("read_file", path="link/skills/a/SKILL.md")


def test_a_search_from_above_leaves_the_other_profile_out(root):
    own, other = str(root / "SOUL.md"), str(root / "profiles/work/SOUL.md")
    hooked = Hooked(root)
    for found in [
        {"matches": [{"path": own}, {"path": other}]},
        {"matches_text": f"{other}\n  1: theirs\n{own}\n  1: mine"},
        {"files": [own, other]},
        {"counts": {own: 1, other: 2}},
    ]:
        search = {"gives": json.dumps(found) + "\n\n[Hint: more]", "path": str(root)}
        result = hooked.call("search_files", **search)
        assert own in result
        assert other not in result
        assert "theirs" not in result
        assert other in hooked.call("search_files", **search, cross_profile=True)


def test_the_rule_can_be_switched_off(root):
    assert not Hooked(root, {"gates.cross_profile": False}).blocks("read_file", path="link/.env")
