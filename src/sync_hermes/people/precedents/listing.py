"""Numbers a person's decisions for a model's task, and resolves the numbers in its answer."""

from collections.abc import Sequence

from sync_hermes.access.call import Call
from sync_hermes.core.text import shorten
from sync_hermes.people.choices.tables import choices
from sync_hermes.people.precedents.models import PastDecision
from sync_hermes.people.precedents.store import choices_of
from sync_hermes.people.precedents.wording import relevant_part
from sync_hermes.people.reading.listing import as_many_as_fit, line_of

Listed = list[tuple[int, str]]  # Each choice's id, and a digest of its text.

_MOST = 400


def list_decisions(
    decisions: Sequence[PastDecision], room: int, longest_reason: int | None = None
) -> tuple[list[str], Listed]:
    """Returns lines for as many decisions as fit in `room` characters, and which those are."""
    # Shorten each decision more in a small task, so that enough fit to show a principle.
    longest = min(max(room // 20, 150), 1_200)
    numbered = enumerate(decisions[:_MOST], 1)
    lines = as_many_as_fit(
        (_line(number, one, longest, longest_reason or longest) for number, one in numbered), room
    )
    return lines, [(one.choice_id or 0, one.id) for one in decisions[: len(lines)]]


def unchanged_decisions(call: Call, listed: Listed) -> dict[int, PastDecision]:
    """Returns the listed decisions that have not been changed or deleted since, by number."""
    own, ids = call.person.id, [id_ for id_, _ in listed]
    now = {
        (it.choice_id, it.id): it for it in choices_of(call.db, [own], choices.c.id.in_(ids))[own]
    }
    found = {number: now.get((id_, digest)) for number, (id_, digest) in enumerate(listed, 1)}
    return {number: decision for number, decision in found.items() if decision}


def _line(number: int, decision: PastDecision, longest: int, longest_reason: int) -> str:
    return line_of(
        {
            "decision": number,
            "date": decision.dated and f"{decision.decided_at:%Y-%m-%d}",
            "question": shorten(decision.question, longest),
            "chose": shorten(decision.choice, 150),
            "over": [shorten(option, 80) for option in decision.passed_over],
            "reason": relevant_part(decision.reason, (), longest_reason),
        }
    )
