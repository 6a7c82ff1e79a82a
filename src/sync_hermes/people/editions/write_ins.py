"""Removes written-in answers from the published votes, once no choice has them any longer."""

from collections.abc import Collection

from sqlalchemy import Connection, exists, select, update

from sync_hermes.core.sql import chunks
from sync_hermes.people.choices.sides import reply_of
from sync_hermes.people.choices.tables import choices, pending_choices, scenarios
from sync_hermes.people.editions.store import published
from sync_hermes.people.editions.tables import published_votes
from sync_hermes.people.editions.uploads import IS_STILL_PENDING


def blank_deleted(db: Connection, scenario_ids: Collection[int]) -> None:
    """Blanks such answers, except stated options, plain replies and those others gave too."""
    others = published_votes.alias()
    for column in (published.choice, published.compared):
        is_held = exists().where(
            choices.c.scenario_id == published.scenario_id, choices.c.choice == column
        ) | IS_STILL_PENDING.where(pending_choices.c.choice == column)
        is_shared = exists().where(
            others.c.scenario_id == published.scenario_id,
            others.c.person_id != published.person_id,
            (others.c.choice == column) | (others.c.compared == column),
        )
        stated = scenarios.alias()
        listed = (
            select(published.scenario_id, column, stated.c.options)
            .join_from(published_votes, stated)
            .where(column.is_not(None), ~is_held, ~is_shared)
        )
        for part in chunks(scenario_ids):
            for id_, text, options in db.execute(listed.where(stated.c.id.in_(part))).all():
                if text not in options and not _is_plain_reply(text):
                    same = (published.scenario_id == id_) & (column == text)
                    db.execute(update(published_votes).where(same).values({column: None}))


def _is_plain_reply(text: str) -> bool:
    """Whether the text is a reply such as Yes, or a point on a scale."""
    return reply_of(text) is not None or (text.isdecimal() and len(text) <= 2)
