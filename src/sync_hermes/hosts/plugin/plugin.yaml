name: sync-hermes
version: 0.1.0
description: Puts the owner's Sync decision profile into each turn, and records their thumb.
provides_hooks:
  - pre_llm_call
  - pre_tool_call
provides_tools:
  - sync_ask_orchestrator
