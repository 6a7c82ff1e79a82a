"""The process and its limits, with a stand-in for Hermes. `test_reasoning.py` runs the real one."""

import json
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

from sync_hermes.standalone import runner
from sync_hermes.standalone.runner import Ending, Run, perform
from sync_hermes.standalone.runner.interpreter import install_of, version_of
from sync_hermes.standalone.worker.gates.base import TodoOnly

# The stand-in runs its prompt as Python, which may change `result`.
MAIN = """
import sys, run_agent
def main():
    run_agent.AIAgent().run_conversation(sys.argv[-1].removeprefix("--query="))
"""
AGENT = """
class AIAgent:
    def run_conversation(self, prompt):
        result = {"final_response": "Done.", "completed": True, "turn_exit_reason": "text_response"}
        exec(prompt, {"result": result})
        return result
"""
HANG = """
import os, pathlib, subprocess, time
helper = subprocess.Popen(["sleep", "60"])
pathlib.Path("draft").write_text(f"{os.getpid()} {helper.pid}")
os.rename("draft", "pids")
time.sleep(60)
"""
# Stand-ins for what Hermes has had since 0.19, as its source describes it.
BOOTSTRAP = """
import os, sys
assert os.environ["HERMES_DISABLE_LAZY_INSTALLS"] == "1"
sys.path.append(os.environ["HERMES_HOME"] + "/installs")
"""
PLUGINS = """
class PluginManager:
    def invoke_hook(self, name, **about): return []
    def has_hook(self, name): return False
def resolve_pre_tool_block(tool, args):
    return PluginManager().invoke_hook("pre_tool_call", tool_name=tool, args=args)[0]["message"]
"""
SEARCH = """
from types import SimpleNamespace
def assemble_tool_defs(tools, *, config):
    return SimpleNamespace(tool_defs=[{"function": {"name": "tool_search"}}], activated=True)
"""
SEARCHING_AGENT = """
    def __init__(self):
        from tools.tool_search import assemble_tool_defs
        self.tools = assemble_tool_defs([{"function": {"name": "todo_list"}}], config=0).tool_defs
"""
APPROVAL = """
from tools import approval_context
_YOLO_MODE_FROZEN = False
is_approved = _command_matches_permanent_allowlist = _is_interactive_cli = None
def prompt_dangerous_approval(command): return "timeout"
def _is_single_query_approval_context(): return True
def check(command):
    if approval_context._get_approval_mode() == "smart" or _is_single_query_approval_context():
        return "unasked"
    return prompt_dangerous_approval(command)
"""
# It imports the runner as another host would: a package of its own, with no site-packages.
PARENT = """
import pathlib, sys
sys.path.insert(0, sys.argv[1])
from runner import Run, perform
here = pathlib.Path.cwd()
given = {"PYTHONPATH": str(here)}
perform(Run(pathlib.Path(sys.executable), here, here, sys.argv[2], ["todo"], 2, 60, (), given))
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "hermes_cli").mkdir()
    (tmp_path / "hermes_cli/main.py").write_text(MAIN)
    (tmp_path / "run_agent.py").write_text(AGENT)
    given = {"PYTHONPATH": str(tmp_path)}
    return Run(Path(sys.executable), tmp_path, tmp_path, "", ["todo"], 2, 30, environment=given)


def wait_for(condition):
    until = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < until
        time.sleep(0.02)


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] in ("", "Z")


def wait_until_all_are_gone(run):
    wait_for(lambda: all(map(is_gone, (run.folder / "pids").read_text().split())))


def test_a_long_prompt_stays_out_of_the_arguments_and_the_environment_is_clean(run, monkeypatch):
    monkeypatch.setenv("PARENTS_SECRET", "x")
    prompt = (
        "import json, os, sys; print('noise ' * 100_000)\n"
        "result['final_response'] = json.dumps([sys.orig_argv, list(os.environ)])\n# "
    ) + "é" * 200_000
    outcome = perform(replace(run, prompt=prompt))
    arguments, names = json.loads(outcome.text)
    assert outcome.ending is Ending.ANSWERED
    assert "noise" not in " ".join(arguments)
    assert "PARENTS_SECRET" not in names
    assert 0 < len(outcome.log) <= 16_000


@pytest.mark.parametrize(
    ("prompt", "ending"),
    [
        ("result['turn_exit_reason'] = 'max_iterations_reached(2/2)'", Ending.OUT_OF_TURNS),
        ("result['turn_exit_reason'] = 'partial_stream_recovery'", Ending.MODEL_ERROR),
        ("result['failed'] = True", Ending.MODEL_ERROR),
        ("result['final_response'] = None", Ending.MODEL_ERROR),
        ("result['final_response'] = '👍' * 100_001", Ending.TOO_LONG),
        ("import os; os._exit(0)", Ending.CRASHED),
    ],
)
def test_an_unfinished_answer_is_never_called_complete(run, prompt, ending):
    assert perform(replace(run, prompt=prompt)).ending is ending


def test_a_missing_or_broken_hermes_could_not_start(run):
    assert perform(replace(run, hermes=run.folder / "absent")).ending is Ending.NOT_STARTED
    outcome = perform(replace(run, environment={}))
    assert outcome.ending is Ending.NOT_STARTED
    assert "hermes_cli" in outcome.log


def test_the_time_limit_kills_the_whole_group(run):
    assert perform(replace(run, prompt=HANG, seconds=2)).ending is Ending.TIMED_OUT
    wait_until_all_are_gone(run)


def test_cancelling_kills_the_whole_group(run):
    cancel = threading.Event()
    threading.Thread(target=lambda: (wait_for((run.folder / "pids").exists), cancel.set())).start()
    assert perform(replace(run, prompt=HANG), cancel).ending is Ending.CANCELLED
    wait_until_all_are_gone(run)


def test_a_run_dies_with_its_parent_which_needs_only_the_standard_library(run, tmp_path):
    (tmp_path / "copy").mkdir()
    (tmp_path / "copy/runner").symlink_to(Path(runner.__file__).parent)
    command = [sys.executable, "-S", "-c", PARENT, tmp_path / "copy", HANG]
    with subprocess.Popen(command, cwd=run.folder) as parent:
        try:
            wait_for((run.folder / "pids").exists)
        finally:
            parent.kill()
    wait_until_all_are_gone(run)


@pytest.mark.parametrize(
    "launcher",
    [
        "#!{python}\nimport sys",
        "#!/bin/sh\n'''exec' \"{python}\" \"$0\" \"$@\"\n' '''",
        '#!/usr/bin/env bash\nunset PYTHONPATH\nexec "{inner}" "$@"',
    ],
)
def test_the_python_behind_a_launcher_is_found(tmp_path, launcher):
    (tmp_path / "inner one").write_text(f"#!{sys.executable}\n")
    text = launcher.format(python=sys.executable, inner=tmp_path / "inner one")
    (tmp_path / "hermes").write_text(text)
    assert install_of(tmp_path / "hermes").python == Path(sys.executable)


def test_a_hermes_whose_python_is_bare_gets_its_libraries_and_keeps_the_runs_home(run, tmp_path):
    python, launcher = tmp_path / "own/tools/3.14/bin/python3", tmp_path / ".hermes/bin/hermes"
    for folder in (python.parent, launcher.parent, tmp_path / "own/installs"):
        folder.mkdir(parents=True)
    python.symlink_to(sys.executable)
    launcher.write_text(f"#!/bin/sh\nexec {python} -I -c 'import os, re, sys\n' \"$@\"\n")
    (tmp_path / "hermes").write_text(f'#!/bin/sh\nexec {launcher} "$@"\n')
    (tmp_path / "hermes_bootstrap.py").write_text(BOOTSTRAP)
    (tmp_path / "hermes_cli/__init__.py").write_text("__version__ = '0.23.2'")
    (tmp_path / "own/installs/library.py").touch()
    prompt = "import library, os; result['final_response'] = os.environ['HERMES_HOME']"

    outcome = perform(replace(run, hermes=tmp_path / "hermes", environment={}, prompt=prompt))

    assert (outcome.ending, outcome.text) == (Ending.ANSWERED, str(run.hermes_home))
    assert version_of(tmp_path / "hermes") == "0.23.2"


@pytest.fixture
def gated(run, tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "hermes_cli/plugins.py").write_text(PLUGINS)
    (tmp_path / "tools/tool_search.py").write_text(SEARCH)
    (tmp_path / "tools/approval.py").write_text(APPROVAL)
    (tmp_path / "tools/approval_context.py").write_text("def _get_approval_mode(): return 'smart'")
    (tmp_path / "run_agent.py").write_text(AGENT + SEARCHING_AGENT)
    return replace(run, gate=TodoOnly())


def test_a_newer_hermes_hides_no_tool_from_the_gate_and_asks_it_about_a_danger(gated):
    prompt = "from tools.approval import check; result['final_response'] = check('reboot')"

    outcome = perform(replace(gated, prompt=prompt))

    assert (outcome.ending, outcome.text) == (Ending.ANSWERED, "deny")


def test_a_hermes_whose_own_approvals_cannot_be_switched_off_is_not_started(gated, tmp_path):
    (tmp_path / "tools/approval_context.py").write_text("def renamed(): return 'smart'")

    outcome = perform(gated)

    assert (outcome.ending, "_get_approval_mode" in outcome.log) == (Ending.NOT_STARTED, True)


def test_a_hermes_that_has_no_place_for_the_gate_is_refused_in_a_sentence(gated, tmp_path):
    (tmp_path / "hermes_cli/plugins.py").write_text(PLUGINS.replace("invoke_hook", "fire"))

    outcome = perform(gated)

    [said] = outcome.log.splitlines()
    assert outcome.ending is Ending.NOT_STARTED
    assert ("invoke_hook" in said, "0.19.0" in said) == (True, True)
