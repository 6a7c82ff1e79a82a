"""Stores a closed question's result, so that later changes of membership do not alter it."""

from collections import Counter

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"

_QUESTIONS = sa.table(
    "questions",
    *map(sa.column, ("id", "team_id", "stage", "scenario")),
    sa.column("options", sa.JSON()),
    sa.column("result", sa.JSON()),
)
_MEMBERS = sa.text("SELECT person_id FROM members WHERE team_id = :team_id")
_ANSWERS = sa.text(
    "SELECT c.id, c.person_id, c.choice, c.first_choice FROM choices c"
    " JOIN scenarios s ON s.id = c.scenario_id WHERE s.team_id = :team_id AND s.ref = :ref"
)


def upgrade() -> None:
    """Membership at the time of closing was not recorded, so every revealed answer counts."""
    op.add_column("questions", sa.Column("result", sa.JSON()))
    db = op.get_bind()
    for asked in db.execute(sa.select(_QUESTIONS).where(_QUESTIONS.c.stage == "closed")).all():
        given = db.execute(_ANSWERS, {"team_id": asked.team_id, "ref": asked.scenario}).all()
        members = db.scalars(_MEMBERS, {"team_id": asked.team_id})
        none = dict.fromkeys(asked.options if given else (), 0)
        result = {
            "members": len({*members, *(one.person_id for one in given)}),
            "answered": len(given),
            "first_counts": none | Counter(one.first_choice for one in given if one.first_choice),
            "counts": none | Counter(one.choice for one in given),
            "choice_ids": [one.id for one in given],
        }
        db.execute(sa.update(_QUESTIONS).where(_QUESTIONS.c.id == asked.id).values(result=result))
