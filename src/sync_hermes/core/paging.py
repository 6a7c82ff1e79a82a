"""One page of a query's rows, with the count of them all."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, RowMapping, Select, func, select


def page_of(
    db: Connection, query: Select[*tuple[Any, ...]], limit: int, offset: int
) -> tuple[Sequence[RowMapping], int]:
    total = db.execute(select(func.count()).select_from(query.order_by(None).subquery()))
    rows = db.execute(query.limit(limit).offset(offset)).mappings().all()
    return rows, total.scalar_one()
