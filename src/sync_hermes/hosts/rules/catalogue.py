"""Each rule, who holds it, and how. One that cannot be enforced is advice, with the reason."""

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
    switch: str | None = None  # In `rules.yaml`, if it is not the name.
    also: tuple[str, ...] = ()  # Other settings that it goes by, or the start of their names.

    @property
    def switches(self) -> tuple[str, ...]:
        return (self.switch or self.name,)


_KINDS = ("primary", "leaf", "orchestrating", "cron", "skill")
_NO_TEST = "Nothing can tell whether the agent heeds it."

CATALOGUE = (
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
        Entry(f"coordination.agents.{kind}.scope", By.ADVICE, "Words, which no gate can test.")
        for kind in _KINDS
    ),
    Entry("memory.in_full", By.US, "Each request gets the entries that Hermes left out."),
    Entry("memory.feedback_entries", By.US, "Thumbs are logged, and the last are in each request."),
    Entry("memory.past_conversations", By.US, "Each is logged, and the next ones are told."),
    Entry("memory.plan", By.US, "The plan is in each request."),
    Entry(
        "project.conventions",
        By.ADVICE,
        "They are told, with their commands. Another command may be just as right.",
    ),
    Entry(
        "project.context",
        By.ADVICE,
        "It is told, within its bounds. It asks nothing of the agent.",
        also=("project.depth", "project.most_files"),
    ),
    Entry("directives.junie", By.ADVICE, f"The files are told. {_NO_TEST}"),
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
        "It falls back, if the fallback has its key. Our plugin adds the note that says so.",
        also=("gates.fallback",),
    ),
    Entry("gates.cron_needs_env", By.US, "Without .env, a job calls no model and fails."),
    Entry("gates.no_tokens_in_code", By.US, "Code with a token-like string is blocked."),
    Entry("gates.notify_on_complete", By.US, "The call is converted, with a warning."),
    Entry("gates.cross_profile", By.US, "A call that names another profile's files is blocked."),
    Entry("gates.keep_pinned_skills", By.US, "A deletion is refused, or else undone."),
    Entry("gates.redact_terminal_output", By.US, "Hermes's redaction is on, and ours follows it."),
    Entry("reminders.facts_in_memory", By.ADVICE, f"Said when a memory is an order. {_NO_TEST}"),
    Entry("reminders.mend_the_cause", By.ADVICE, f"Said when a skill fails or changes. {_NO_TEST}"),
    Entry("reminders.check_deploys", By.ADVICE, f"Said after a deploy. {_NO_TEST}"),
)
