"""Loads and saves a team's edition, and defines SQL conditions on its published votes."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Text, cast, exists, func, or_, select

from sync_hermes.access.call import Call
from sync_hermes.core.sql import upsert
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.editions.batches import ASKED, IMPORTED, UNNAMED, UPLOADED
from sync_hermes.people.editions.tables import editions, published_votes

published = published_votes.c

# Chronological order, like `IN_ORDER` for choices.
IN_PUBLISHED_ORDER = (published.decided_at, published.recorded_at, published.choice_id)
OF_THE_CHOICE = (published.scenario_id == choices.c.scenario_id) & (
    published.person_id == choices.c.person_id
)
# Matches a published vote that counts only in totals.
IS_UNNAMED = or_(*(func.coalesce(published.batch, "").startswith(kind) for kind in UNNAMED))
# Matches a choice that has a published vote, even if the choice has changed since.
IS_PUBLISHED = exists().where(OF_THE_CHOICE)
# Matches a choice that is published unchanged, in a way that its own person could not arrange.
IS_SETTLED = IS_PUBLISHED.where(
    published.choice == choices.c.choice,
    published.decided_at == choices.c.decided_at,
    published.batch.is_distinct_from(f"{UPLOADED} " + cast(choices.c.person_id, Text)),
    ~IS_UNNAMED,
)


class Edition(NamedTuple):
    number: int = 0
    published_at: datetime | None = None
    due_since: datetime | None = None


def edition_of(db: Connection, team_id: int) -> Edition:
    row = db.execute(select(*editions.c[Edition._fields]).filter_by(team_id=team_id)).first()
    return Edition(*row) if row else Edition()


def save(db: Connection, team_id: int, edition: Edition) -> None:
    upsert(db, editions, ["team_id"], [{"team_id": team_id, **edition._asdict()}])


def advance(call: Call, team_id: int) -> None:
    """Starts a new edition, after a change to the votes that no single member could cause."""
    edition = edition_of(call.db, team_id)
    save(call.db, team_id, edition._replace(number=edition.number + 1, published_at=call.at))


def redate(call: Call, team_id: int) -> None:
    """Updates only the edition's date, after a change that a single member may have caused."""
    save(call.db, team_id, edition_of(call.db, team_id)._replace(published_at=call.at))


def choice_ids_where(db: Connection, team_id: int, condition: ColumnElement[bool]) -> set[int]:
    listed = select(choices.c.id).join(scenarios).where(scenarios.c.team_id == team_id)
    return set(db.scalars(listed.where(condition)))


def may_see_current(call: Call) -> bool:
    """Whether the caller is the operator, or made, recorded or was shown all the team's votes."""
    if not (own := call.caller.person):
        return True
    is_shown = IS_PUBLISHED.where(published.batch == ASKED)
    # An admin who rewords a scenario becomes the recorder of votes that they have not seen.
    came_otherwise = IS_PUBLISHED.where(published.batch == IMPORTED)
    by_others = (choices.c.person_id != own.id) & (
        choices.c.recorded_by.is_distinct_from(own.id) | came_otherwise
    )
    secret = select(choices.c.id).join(scenarios).where(scenarios.c.team_id == call.team.id)
    return call.db.scalar(secret.where(by_others, ~is_shown).limit(1)) is None


class AsOf(NamedTuple):
    """The time of the edition from which a reply's figures about colleagues were computed."""

    time: datetime | None
    phrase: str  # For the reply's summary. Empty for the operator, whose figures are current.

    @classmethod
    def edition(cls, published_at: datetime | None) -> "AsOf":
        if published_at is None:
            return cls(None, "the team has no edition yet, which takes the votes of several people")
        minute = published_at.replace(second=0, microsecond=0)
        return cls(minute, f"as of the team's edition of {minute:%Y-%m-%d %H:%M} UTC")

    @classmethod
    def for_caller(cls, call: Call) -> "AsOf":
        if not (call.caller.person and call.target.team):
            return cls(None, "")
        return cls.edition(edition_of(call.db, call.team.id).published_at)

    def added_to(self, sentence: str) -> str:
        return f"{sentence.removesuffix('.')} ({self.phrase})." if self.phrase else sentence
