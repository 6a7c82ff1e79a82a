name: sync-hermes
version: 0.1.0
description: Puts the owner's Sync decision profile and precedents into each turn, and holds their skill locks.
provides_hooks:
  - pre_llm_call
  - pre_tool_call
  - post_tool_call
  - transform_tool_result
  - on_session_end
provides_tools:
  - sync_ask_orchestrator
