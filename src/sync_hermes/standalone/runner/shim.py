"""Starts Hermes inside Hermes's own Python, patched to obey the parent's gate.

The run's settings (its "order") arrive on standard input, where `ps` cannot see them. Standard
output carries only reports and questions, one JSON object per line. Hermes's own exit code and
output are unreliable: it exits 0 when it runs out of turns, and prints warnings among its answer.
"""

import json
import os
import pkgutil
import queue
import runpy
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

_LONGEST_RESULT = 1_000_000
_PROBE = "sync_gate_probe"


class Parent:
    """The pipes to the parent. Kills the run if the parent dies, or hangs past the time limit."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.order = json.loads(self._input.readline())
        self._answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lock = threading.RLock()  # Hermes may run several tools at once.
        self._descendants = _beside("descendants.py")
        self._mark = os.environ[self._descendants["MARK"]]
        for thread in (
            threading.Thread(target=self._listen),
            threading.Timer(self.order["seconds"], self._die),
        ):
            thread.daemon = True
            thread.start()

    def tell(self, **report: object) -> None:
        with self._lock:
            print(json.dumps(report, default=str), file=self._output)

    def ask(self, what: str, *about: object) -> Any:
        with self._lock:
            self.tell(ask=what, about=about)
            return json.loads(self._answers.get())

    def _listen(self) -> None:
        for line in self._input:
            self._answers.put(line)
        self._die()

    def _die(self) -> None:
        try:
            self._descendants["kill_marked"](self._mark)
        finally:
            os.killpg(0, signal.SIGKILL)


def _beside(name: str) -> dict[str, Any]:
    return runpy.run_path(str(Path(__file__).with_name(name)))


def main() -> None:
    parent = Parent()
    sys.argv = ["hermes", *parent.order["arguments"]]
    try:
        start = _prepared(parent)
    except (ImportError, AttributeError) as error:
        sys.exit(f"This Hermes lacks what a run needs ({error}). Name another, such as 0.19.0.")
    sys.exit(start())


def _prepared(parent: Parent) -> Any:
    if parent.order["source"]:
        _load_libraries(parent.order["source"], parent.order["install_home"])
    # Hermes would follow `profile use` to another home, whose secrets the parent does not know.
    if Path(os.environ["HERMES_HOME"], "active_profile").exists():
        sys.argv[1:1] = ["--profile", "default"]  # Importing `hermes_cli.main` removes these two.
    hermes = import_module("hermes_cli.main")
    with suppress(ImportError):  # The update check has no switch.
        vars(import_module("hermes_cli.banner"))["prefetch_update_check"] = lambda: None
    if parent.order["safe_mode"]:
        _enter_safe_mode()
    if parent.order["has_gate"]:
        _put_up_gate(parent)
        _let_only_the_gate_confirm(parent)
        _hide_no_tool()
        _hide_secrets(parent)
    _watch(import_module("run_agent").AIAgent, parent)
    return hermes.main


def _load_libraries(source: str, install_home: str | None) -> None:
    """Bootstraps as Hermes's launcher does, from the install's home, which has the libraries."""
    sys.path.insert(0, source)
    home = os.environ["HERMES_HOME"]
    # Otherwise Hermes may finish an update and restart itself, losing the order.
    os.environ.update(HERMES_HOME=install_home or home, HERMES_DISABLE_LAZY_INSTALLS="1")
    import_module("hermes_bootstrap")
    os.environ["HERMES_HOME"] = home


def _enter_safe_mode() -> None:
    """Enters safe mode, and restores the configured model and web providers that it drops."""
    for name in ("HERMES_SAFE_MODE", "HERMES_IGNORE_RULES"):  # Before an import loads a plugin.
        os.environ[name] = "1"
    model = import_module("hermes_cli.config").load_config().get("model") or {}
    model = model if isinstance(model, dict) else {"default": model}
    named = {"provider": model.get("provider"), "model": model.get("default") or model.get("model")}
    sys.argv[2:2] = ["--safe-mode", *(f"--{flag}={it}" for flag, it in named.items() if it)]
    if model.get("provider") == "custom" and model.get("base_url"):
        os.environ["CUSTOM_BASE_URL"] = model["base_url"]
    if any(word.startswith("--toolsets=") and "web" in word for word in sys.argv):
        register = import_module("agent.web_search_registry").register_provider
        for found in pkgutil.iter_modules(import_module("plugins.web").__path__, "plugins.web."):
            with suppress(Exception):  # One broken provider must not stop the others.
                host = SimpleNamespace(register_web_search_provider=register)
                import_module(found.name).register(host)


def _put_up_gate(parent: Parent) -> None:
    """Patches the gate into the plugin manager. Safe mode or a config could disable a plugin."""
    plugins = import_module("hermes_cli.plugins")
    manager = plugins.PluginManager
    invoke, has_hook = manager.invoke_hook, manager.has_hook

    def gated(self: Any, hook_name: str, **about: Any) -> Any:
        call = about.get("tool_name"), about.get("args") or {}
        if hook_name == "post_tool_call" and about.get("status") != "blocked":
            parent.ask("note", *call, str(about.get("result"))[:_LONGEST_RESULT])
        if hook_name != "pre_tool_call":
            return invoke(self, hook_name, **about)
        try:
            refusal = _PROBE if call[0] == _PROBE else parent.ask("refusal", *call)
        except Exception:  # Hermes would allow the call if this raised.
            refusal = "The gate could not be asked."
        blocked = [{"action": "block", "message": refusal}]
        return blocked if refusal else invoke(self, hook_name, **about)

    manager.invoke_hook = gated
    manager.has_hook = lambda self, name: name.endswith("_tool_call") or has_hook(self, name)
    if plugins.resolve_pre_tool_block(_PROBE, {}) != _PROBE:
        sys.exit("This Hermes does not heed the gate, so it was not started.")


def _let_only_the_gate_confirm(parent: Parent) -> None:
    """Makes the gate the only approver of dangerous commands.

    Otherwise a model, a setting or an earlier "always" could approve one. Hermes's own refusals,
    such as `approvals.deny`, still apply.
    """
    approval = import_module("tools.approval")
    modules = (approval, getattr(approval, "approval_context", approval))  # Split after 0.19.
    replacements = {
        "_get_approval_mode": lambda: "manual",
        "_YOLO_MODE_FROZEN": False,
        "_command_matches_permanent_allowlist": lambda *_, **__: False,
        "is_approved": lambda *_, **__: False,
        "_is_interactive_cli": lambda: True,  # Hermes approves when it has nobody to ask.
        "prompt_dangerous_approval": lambda command, *_, **__: (
            "once" if parent.ask("confirms", command) else "deny"
        ),
    }
    for name, replacement in replacements.items():
        if not (holders := [module for module in modules if name in vars(module)]):
            raise AttributeError(f"tools.approval has no {name}")
        for module in holders:
            setattr(module, name, replacement)
    # After 0.19, a single query asks nobody: the home's config refuses or approves them all.
    vars(approval)["_is_single_query_approval_context"] = lambda: False


def _hide_no_tool() -> None:
    """Turns off tool search, which after 0.19 hides the checklist and cron tools from the gate."""
    with suppress(ImportError):
        vars(import_module("tools.tool_search"))["assemble_tool_defs"] = lambda tools, **_: (
            SimpleNamespace(tool_defs=tools, activated=False)
        )


def _hide_secrets(parent: Parent) -> None:
    """Masks secrets in tool results, before Hermes stores them in its history."""
    values = [os.environ[name] for name in parent.order["secret_variables"]]
    hidden = _beside("known_secrets.py")["hidden"]

    def cleaned(results: list[Any], about: dict[str, Any]) -> list[Any]:
        result = next((one for one in results if isinstance(one, str)), about.get("result"))
        return [hidden(result, values)] if isinstance(result, str) else results

    if values:
        _after_hook("transform_tool_result", cleaned)


def _report_usage(agent: Any, parent: Parent) -> None:
    is_priced = True

    def report(results: list[Any], _: dict[str, Any]) -> list[Any]:
        nonlocal is_priced
        is_priced &= getattr(agent, "session_cost_status", "unknown") != "unknown"
        tokens = (getattr(agent, f"session_{side}_tokens", 0) for side in ("prompt", "completion"))
        usd = agent.session_estimated_cost_usd if is_priced else None
        parent.tell(usage=[agent.model, *tokens, usd])
        return results

    _after_hook("post_api_request", report)


def _after_hook(name: str, then: Callable[[list[Any], dict[str, Any]], list[Any]]) -> None:
    manager = import_module("hermes_cli.plugins").PluginManager
    invoke, has_hook = manager.invoke_hook, manager.has_hook

    def invoked(self: Any, hook_name: str, **about: Any) -> Any:
        results = invoke(self, hook_name, **about)
        return then(results, about) if hook_name == name else results

    manager.invoke_hook = invoked
    manager.has_hook = lambda self, hook_name: hook_name == name or has_hook(self, hook_name)


def _offer_only_what_the_gate_knows(agent: Any, parent: Parent) -> None:
    """Freezes the agent's tools, since Hermes resets them when an MCP server connects."""
    tools = {tool["function"]["name"]: tool for tool in agent.tools or ()}
    agent.valid_tool_names = set(offered := parent.ask("offer", list(tools)))
    fixed = property(lambda _: [tools[name] for name in offered], lambda _, __: None)
    agent.__class__ = type(type(agent).__name__, (type(agent),), {"tools": fixed})


def _watch(agent_class: Any, parent: Parent) -> None:
    converse, most_characters = agent_class.run_conversation, parent.order["most_characters"]

    def watched(agent: Any, *arguments: Any, **options: Any) -> Any:
        agent_class.run_conversation = converse  # Do not watch the subagents' conversations.
        if parent.order["has_gate"]:
            if getattr(agent, "api_mode", None) == "codex_app_server":
                sys.exit("Codex's runtime runs tools where no gate sees them. Switch it off.")
            _offer_only_what_the_gate_knows(agent, parent)
            _report_usage(agent, parent)
        if not getattr(agent, "tools", True):
            parent.tell(stage="no_tools")
            sys.exit(1)
        parent.tell(stage="started")
        result = converse(agent, *arguments, **options)
        text = str(result.get("final_response") or "")
        parent.tell(
            stage="ended",
            text=text[:most_characters],
            cut=len(text) > most_characters,
            completed=bool(result.get("completed"))
            and not any(map(result.get, ("failed", "partial", "interrupted"))),
            reason=str(result.get("turn_exit_reason") or "")[:200],
            error=str(result.get("error") or "")[:200],
        )
        return result

    agent_class.run_conversation = watched


if __name__ == "__main__":
    main()
