# The operating rules of this Hermes home. After an edit:
#   sync-hermes rules apply    puts them in force, and shows what changes
#   sync-hermes rules seal     accepts them; until then, Hermes refuses every turn
#   sync-hermes rules check    says who enforces each, and what is only advice
# A rule that is left out has the value shown here.
version: 1

boot:
  verify_identity: true    # Refuse every turn once SOUL.md or this file differs from the seal.

coordination:
  max_concurrent_children: 3
  max_spawn_depth: 1
  orchestrator_enabled: false    # Hermes's nested subagents. Not the team's orchestrator.
  context_isolation: true        # A subagent gets nothing of its parent's memory or profile.
  verification_required: true    # An external write gives a handle, which is checked afterwards.
  # SOUL.md and the gates bind all five kinds. A scope is told to the agent, and its denied tools
  # are blocked. `*` in a tool's name stands for anything.
  agents:
    primary:
      scope: all that the user asks for
      denied_tools: []
    leaf:
      scope: the task that you were handed
      denied_tools: [delegate_task, cronjob, skill_manage, send_message]
    orchestrating:
      scope: the workflow that you were handed
      denied_tools: [cronjob, skill_manage, send_message]
    cron:
      scope: this job's prompt
      denied_tools: [cronjob, memory]
    skill:    # A turn that starts with /SKILL.
      scope: what that skill is for
      denied_tools: []

memory:    # An orchestrator's home has no memory, and keeps neither log.
  in_full: true            # Each turn has all of MEMORY.md and USER.md, also what is new in them.
  feedback_entries: 5      # The last thumbs. With 0, none are logged.
  past_conversations: 5    # A line on each. With 0, none are logged.
  plan: PLAN.md            # The active plan, in this home. Else the newest in .hermes/plans.

project:
  conventions: true    # CLAUDE.md from global to subdirectory, and the commands that it names.
  context: true        # A package on the working folder. `rules context DIR` shows both.
  depth: 3
  most_files: 20

directives:
  junie: true                     # Read .junie/. `rules starters DIR` offers its four files.
  one_in_progress: true           # On the checklist.
  complete_one_at_a_time: true    # As soon as it is done, and not after a step that failed.
  revise_failed: true             # A failed item is cancelled, and a revised one added.
  read_back: true                 # Files that were edited are read or run before the turn ends.
  full_hand_off: true             # Paths, errors, constraints and language; and it asks for handles.
  language: null                  # Of hand-offs, such as German. Else that of the task.

gates:
  valid_model: true    # Without a usable provider and model, fall back, and say so.
  fallback:            # Tried after this home's own, which `hermes fallback add` sets.
    model: null        # With none, only the home's own are tried.
    provider: openrouter    # It needs its key, and then sees the conversation.
    base_url: null     # Of a server of your own, with `provider: custom`.
  cron_needs_env: true        # A cron job aborts if this home has no .env.
  no_tokens_in_code: true     # In execute_code.
  notify_on_complete: true    # Bounded background work that lacks it is converted.
  cross_profile: true         # Another profile's files need cross_profile=true.
  keep_pinned_skills: true    # Until `hermes curator unpin`.
  redact_terminal_output: true

reminders:    # Advice, given when it applies.
  facts_in_memory: true    # Memory holds facts, and not orders.
  mend_the_cause: true     # A skill is mended where its fault begins.
  check_deploys: true      # At the live URL.
