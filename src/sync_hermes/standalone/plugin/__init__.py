"""The Hermes plugin that gives the agent the user's profile and enforces skill locks.

This folder is copied into a Hermes home and runs in Hermes's own Python, so it uses only the
standard library and relative imports.
"""

from pathlib import Path
from typing import Any

from .background import Background
from .lock_hooks import LockHooks
from .orchestrator_tool import SCHEMA, TOOL, OrchestratorTool
from .own_model import COMMAND, OwnModel
from .turns import Turns


def register(ctx: Any) -> None:
    """Registers the hooks. Makes no network call: newer Hermes drops a plugin after 10 seconds."""
    # In a home, this file is plugins/sync-hermes/plugin/__init__.py.
    folder = Path(__file__).parents[1]
    lock_hooks = LockHooks(folder)
    ctx.register_hook("pre_llm_call", lock_hooks.before_turn)
    ctx.register_hook("pre_tool_call", lock_hooks.before_tool)
    ctx.register_hook("post_tool_call", lock_hooks.after_tool)
    ctx.register_hook("transform_tool_result", lock_hooks.add_notice)
    ctx.register_hook("on_session_end", lock_hooks.after_turn)
    ctx.register_middleware("llm_request", lock_hooks.correct_preloaded)

    turns = Turns(folder)
    ctx.register_hook("pre_llm_call", turns.begin)
    ctx.register_middleware("llm_request", turns.add_briefing)
    ctx.register_middleware("tool_request", turns.complete_call)
    ctx.register_hook("pre_tool_call", turns.guard_tools)
    orchestrator = OrchestratorTool(folder)
    ctx.register_tool(
        TOOL, "sync_orchestrator", SCHEMA, orchestrator.ask, check_fn=orchestrator.is_set_up
    )

    model = OwnModel(ctx)
    background = Background(folder, model)
    ctx.register_hook("pre_llm_call", background.before_turn)
    ctx.register_hook("on_session_end", background.after_turn)
    purpose = "Answer a Sync reading task from standard input, for `sync-hermes reflect`"
    ctx.register_cli_command(COMMAND, purpose, lambda parser: None, model.run_command)

    lock_hooks.at_start()
