"""Hides withdrawn words in the choices that an agent lists, even where they are repeated later."""

from collections.abc import Sequence

from sqlalchemy import select

from sync_hermes.access.call import Call
from sync_hermes.api.choices import Choice
from sync_hermes.core.markup import own_words
from sync_hermes.core.sql import chunks, insert_missing
from sync_hermes.people.choices.models import Change, Plan
from sync_hermes.people.choices.tables import choices
from sync_hermes.people.signals.sentences import is_withdrawn, sentence_spans, without_withdrawn
from sync_hermes.people.signals.store import withdrawn_by
from sync_hermes.people.signals.tables import withdrawals


def hide_withdrawn(call: Call, listed: Sequence[Choice]) -> None:
    """Removes withdrawn sentences from the listed rationales, in place. Others stay as typed."""
    if not (withdrawn := withdrawn_by(call.db, [call.person.id])[call.person.id]):
        return
    placed = select(*choices.c["id", "scenario_id"])
    ids = choices.c.id.in_([one.id for one in listed])
    scenario_of = {row.id: row.scenario_id for row in call.db.execute(placed.where(ids))}
    for one in listed:
        # Check both forms: markup can split a sentence, and `own_words` drops quoted text.
        for text in (own_words(one.rationale), one.rationale):
            if (left := without_withdrawn(text, scenario_of.get(one.id), withdrawn)) != text:
                one.rationale = left
                break


class WithdrawalLearner:
    """Attaches a withdrawal to each new choice that repeats its words.

    Otherwise, deleting the earlier choices would delete the withdrawal and expose the words again.
    """

    def __init__(self, call: Call) -> None:
        self._db = call.db

    def study(self, plan: Plan) -> None:
        """Needs no preparation."""

    def learn(self, change: Change) -> None:
        written: dict[int, list[tuple[int, str]]] = {}
        for (person_id, scenario_id), rationale in change.rationales.items():
            if rationale:
                written.setdefault(person_id, []).append((scenario_id, rationale))
        for part in chunks(written):
            theirs = select(withdrawals).where(withdrawals.c.person_id.in_(part))
            repeats = [
                {**row._mapping, "scenario_id": scenario_id, "quote": sentence}
                for row in self._db.execute(theirs).all()
                for scenario_id, rationale in written[row.person_id]
                for sentence in _sentences(own_words(rationale))
                if is_withdrawn(sentence, None, [(row.scenario_id, row.quote)])
            ]
            insert_missing(self._db, withdrawals, repeats)


def _sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]
