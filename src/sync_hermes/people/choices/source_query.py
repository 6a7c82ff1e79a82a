"""Runs a source's query, read-only, against the user's own PostgreSQL.

New rows are found by a fingerprint that the server computes for each. Unlike a timestamp, that also
finds rows that arrive late or are edited, and the query needs no special column.
"""

from collections import Counter
from collections.abc import Iterator, Set
from contextlib import closing, contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from sync_hermes.core.errors import Invalid, TooLarge, Unavailable
from sync_hermes.core.grids.limits import MAX_RECORDS
from sync_hermes.core.text import shorten

if TYPE_CHECKING:
    from psycopg import Connection

_QUERY_SECONDS = 300
_DIGEST = "md5(sync_row::text)"


class NewRow(NamedTuple):
    number: int  # The row's position in the whole result, from 1.
    fingerprint: str
    cells: dict[str, Any]


def columns_of(url: str, query: str) -> list[str]:
    with _read_only(url) as source, source.cursor("sync_columns") as cursor:
        cursor.execute(f"SELECT * FROM {_as_table(query)} LIMIT %s", [0])
        return [column.name for column in cursor.description or ()]


def fetch_new(url: str, query: str, pulled: Set[str]) -> tuple[set[str], list[NewRow]]:
    """The fingerprints of all rows, and the rows whose fingerprints are not in `pulled`."""
    table = _as_table(query)
    with _read_only(url) as source:
        with source.cursor("sync_fingerprints") as cursor:
            cursor.itersize = 10_000
            cursor.execute(f"SELECT {_DIGEST} FROM {table}", [])
            digests = [digest for (digest,) in islice(cursor, MAX_RECORDS + 1)]
        if len(digests) > MAX_RECORDS:
            raise TooLarge(f"The query gives more than {MAX_RECORDS:,} rows. Narrow it with WHERE.")
        found = _numbered(digests)
        new = [(number, mark) for number, mark in enumerate(found, 1) if mark not in pulled]
        wanted = {digests[number - 1] for number, _ in new}
        if not wanted:
            return set(found), []
        with source.cursor("sync_rows") as cursor:
            cursor.itersize = 2_000
            cursor.execute(
                f"SELECT {_DIGEST}, * FROM {table} WHERE {_DIGEST} = ANY(%s)", [list(wanted)]
            )
            names = [column.name for column in cursor.description or ()][1:]
            rows = {digest: dict(zip(names, cells, strict=True)) for digest, *cells in cursor}
    if len(rows) < len(wanted):
        raise Invalid("The query gives other rows each time. Take random() and the like out of it.")
    return set(found), [NewRow(number, mark, rows[digests[number - 1]]) for number, mark in new]


def _numbered(digests: list[str]) -> list[str]:
    """Numbers identical rows, so that a repeat is new: someone changed their mind and back."""
    seen: Counter[str] = Counter()
    fingerprints = []
    for digest in digests:
        seen[digest] += 1
        fingerprints.append(f"{digest}:{seen[digest]}")
    return fingerprints


def _as_table(query: str) -> str:
    # The line break ends any trailing SQL comment. A named cursor refuses a second statement.
    statement = query.strip().removesuffix(";").replace("%", "%%")
    return f"({statement}\n) AS sync_row"


@contextmanager
def _read_only(url: str) -> Iterator["Connection[tuple[Any, ...]]"]:
    """Connects in a read-only, repeatable-read transaction that is never committed."""
    import psycopg

    try:
        source = psycopg.connect(url, connect_timeout=15, application_name="sync-hermes")
    except psycopg.ProgrammingError:  # Its message would repeat the password.
        raise Invalid(
            "That is not a PostgreSQL URL. Write it as postgresql://USER:PASSWORD@HOST/DATABASE."
        ) from None
    except psycopg.Error as error:
        raise Unavailable(f"The source cannot be reached: {_cause(error)}") from None
    with closing(source):
        source.read_only = True
        source.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        try:
            source.execute(f"SET LOCAL statement_timeout = '{_QUERY_SECONDS}s'")
            source.execute("SET LOCAL timezone = 'UTC'")
            yield source
        except psycopg.OperationalError as error:
            raise Unavailable(f"The source did not finish the query: {_cause(error)}") from None
        except psycopg.Error as error:
            raise Invalid(
                f"The source refused the query: {_cause(error)}. It must be one SELECT, and "
                "change nothing."
            ) from None


def _cause(error: Exception) -> str:
    return shorten(str(error).partition("\n")[0], 200)
