"""The Hermes plugin that enforces a home's operating rules. `rules apply` installs it.

It never calls the service, so it works offline and in a home that has no Sync key.
"""

import os
from pathlib import Path
from typing import Any


def register(ctx: Any) -> None:
    from .enforcer import Enforcer
    from .places import Places
    from .seal import INSIDE

    # In a home, this file is plugins/sync-rules/rules_plugin/__init__.py.
    places = Places(Path(__file__).parents[3])
    os.environ[INSIDE] = str(places.home.resolve())
    enforcer = Enforcer(places)
    ctx.register_hook("subagent_start", enforcer.note_subagent)
    ctx.register_hook("pre_llm_call", enforcer.begin_turn)
    ctx.register_middleware("llm_request", enforcer.add_context)
    ctx.register_middleware("llm_execution", enforcer.call_model)
    ctx.register_hook("pre_tool_call", enforcer.check_call)
    ctx.register_middleware("tool_execution", enforcer.run_call)
    ctx.register_hook("pre_verify", enforcer.before_stopping)
    ctx.register_hook("transform_llm_output", enforcer.amend_answer)
    ctx.register_hook("post_llm_call", enforcer.end_turn)
