"""Queries for a model's labels. Confirmed labels replace a choice's rows in `reasons`."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, Select, delete, select, tuple_

from sync_hermes.core.ids import digest_of_texts
from sync_hermes.core.markup import own_words
from sync_hermes.core.sql import chunks
from sync_hermes.people.choices.models import Change
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.signals.models import Quote
from sync_hermes.people.signals.sentences import Withdrawn, is_withdrawn, without_withdrawn
from sync_hermes.people.signals.tables import signal_labels

IS_CONFIRMED = signal_labels.c.confirmed.is_not(None)
IS_PROPOSED = signal_labels.c.proposed.is_not(None)

_STRENGTH = 1.0  # A label that the person confirmed has full strength.


def labelled_choices() -> Select[*tuple[Any, ...]]:
    """Selects labels joined to their choice and scenario, so that either can be filtered on."""
    made = choices.c["person_id", "choice", "rationale", "decided_at", "dated"]
    in_scenario = scenarios.c.id == signal_labels.c.scenario_id
    joined = signal_labels.join(choices).join(scenarios, in_scenario)
    return select(signal_labels, *made).select_from(joined)


def digest_of_choice(choice: str, rationale: str) -> str:
    return digest_of_texts(choice, rationale)


def quotes_left(
    labels: Mapping[str, str], row: Row[*tuple[Any, ...]], withdrawn: Withdrawn
) -> dict[str, Quote]:
    """Returns the labels whose quotes contain no withdrawn words."""
    if withdrawn:
        # A model may quote any span, so a quote may contain only part of a withdrawn sentence.
        left = without_withdrawn(own_words(row.rationale), row.scenario_id, withdrawn)
        labels = {
            signal: quote
            for signal, quote in labels.items()
            if quote in left and not is_withdrawn(quote, row.scenario_id, withdrawn)
        }
    return {signal: Quote(labels[signal], _STRENGTH) for signal in sorted(labels)}


def drop_outdated_labels(db: Connection, change: Change) -> bool:
    """Deletes changed choices' labels. Returns whether a replaced choice had confirmed ones."""
    pair = tuple_(choices.c.person_id, choices.c.scenario_id)
    rows = [
        row
        for part in chunks(change.replaced, 500)
        for row in db.execute(labelled_choices().where(pair.in_(part)))
    ]
    outdated = [
        row.choice_id for row in rows if row.digest != digest_of_choice(row.choice, row.rationale)
    ]
    for ids in chunks(outdated):
        db.execute(delete(signal_labels).where(signal_labels.c.choice_id.in_(ids)))
    return any(row.confirmed is not None for row in rows)
