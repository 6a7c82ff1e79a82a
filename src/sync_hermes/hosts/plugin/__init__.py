"""The Hermes plugin. This folder is copied into a Hermes home, and runs in Hermes's own Python.

So it uses the standard library and relative imports only.
"""

from pathlib import Path
from typing import Any

from .asking import SCHEMA, TOOL, Asking
from .guarding import Guard
from .turns import Turns


def register(ctx: Any) -> None:
    guard = Guard(Path(__file__).parent)
    ctx.register_hook("pre_llm_call", guard.before_turn)
    ctx.register_hook("pre_tool_call", guard.before_tool)
    ctx.register_hook("post_tool_call", guard.after_tool)
    ctx.register_hook("transform_tool_result", guard.add_notice)
    ctx.register_hook("on_session_end", guard.after_turn)
    guard.before_turn()  # A skill that is named on the command line is read before any turn.

    turns = Turns(Path(__file__).parent)
    ctx.register_hook("pre_llm_call", turns.begin)
    ctx.register_middleware("llm_request", turns.add_briefing)
    ctx.register_middleware("tool_request", turns.add_origin)
    ctx.register_hook("pre_tool_call", turns.guard_tools)
    asking = Asking(Path(__file__).parent)
    ctx.register_tool(TOOL, "sync_orchestrator", SCHEMA, asking.ask, check_fn=asking.is_set_up)
