"""Lists each rule, what enforces it and how. An unenforceable rule is advice, with the reason."""

from enum import Enum, auto
from typing import NamedTuple


class By(Enum):
    HERMES = auto()
    US = auto()
    ADVICE = auto()


class Entry(NamedTuple):
    name: str
    by: By
    how: str
    switch: str | None = None  # Its setting in `rules.yaml`, if that differs from `name`.
    also: tuple[str, ...] = ()  # Other settings that affect it, or prefixes of their names.

    @property
    def switches(self) -> tuple[str, ...]:
        return (self.switch or self.name,)


_KINDS = ("primary", "leaf", "orchestrating", "cron", "skill")
_NO_TEST = "Nothing can check that the agent obeys."

CATALOG = (
    Entry("boot.verify_identity", By.US, "A broken seal refuses the turn, before any model call."),
    Entry("coordination.max_concurrent_children", By.HERMES, "It refuses a larger batch."),
    Entry("coordination.max_spawn_depth", By.HERMES, "A subagent at that depth cannot delegate."),
    Entry("coordination.orchestrator_enabled", By.HERMES, "While false, every subagent is a leaf."),
    Entry(
        "coordination.context_isolation",
        By.US,
        "A subagent cannot read memory, profile or past conversations, nor be handed a copy.",
    ),
    Entry(
        "coordination.verification_required",
        By.US,
        "Until a known external write is read back, its item stays open and the answer says so.",
    ),
    *(
        Entry(f"coordination.agents.{kind}.denied_tools", By.US, "A call of one is blocked.")
        for kind in _KINDS
    ),
    *(
        Entry(
            f"coordination.agents.{kind}.scope", By.ADVICE, "Free text, which cannot be enforced."
        )
        for kind in _KINDS
    ),
    Entry("memory.in_full", By.US, "Each request gets the entries that Hermes left out."),
    Entry("memory.feedback_entries", By.US, "Each request gets the latest thumbs up and down."),
    Entry("memory.past_conversations", By.US, "Each is logged, and shown to later conversations."),
    Entry("memory.plan", By.US, "The plan is in each request."),
    Entry(
        "project.conventions",
        By.ADVICE,
        "The agent is told them, with their commands. Another command may be just as right.",
    ),
    Entry(
        "project.context",
        By.ADVICE,
        "The agent is told about the folder, within the limits. There is nothing to enforce.",
        also=("project.depth", "project.most_files"),
    ),
    Entry("directives.junie", By.ADVICE, f"The agent is given the files. {_NO_TEST}"),
    Entry("directives.one_in_progress", By.US, "A second item in progress is blocked."),
    Entry(
        "directives.complete_one_at_a_time",
        By.US,
        "A batch is blocked. 'As soon as it is done' is advice, since no hook sees that.",
    ),
    Entry("directives.revise_failed", By.US, "A failed item can only be cancelled and revised."),
    Entry("directives.read_back", By.US, "A turn that ends on an unread edit is sent back once."),
    Entry(
        "directives.full_hand_off",
        By.US,
        "What a hand-off lacks is added to it.",
        also=("directives.language",),
    ),
    Entry(
        "gates.valid_model",
        By.HERMES,
        "Hermes switches to the fallback model, if that has a key. Our plugin adds a note.",
        also=("gates.fallback",),
    ),
    Entry("gates.cron_needs_env", By.US, "Without .env, a job calls no model and fails."),
    Entry("gates.no_tokens_in_code", By.US, "Code with a token-like string is blocked."),
    Entry("gates.notify_on_complete", By.US, "The call is converted, with a warning."),
    Entry("gates.cross_profile", By.US, "A call that names another profile's files is blocked."),
    Entry("gates.keep_pinned_skills", By.US, "A deletion is refused, or else undone."),
    Entry("gates.redact_terminal_output", By.US, "Hermes redacts the output, and then we do."),
    Entry("reminders.facts_in_memory", By.ADVICE, f"Shown when a memory is a command. {_NO_TEST}"),
    Entry(
        "reminders.mend_the_cause", By.ADVICE, f"Shown when a skill fails or changes. {_NO_TEST}"
    ),
    Entry("reminders.check_deploys", By.ADVICE, f"Shown after a deploy. {_NO_TEST}"),
)
