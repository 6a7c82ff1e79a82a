"""Pages through a space's votes by date, and works out where the next import must begin."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from sync_hermes.core.progress import Progress
from sync_hermes.people.snapshot.hub import MAX_SKIP, PAGE, Hub
from sync_hermes.people.snapshot.models import Vote

# Each step rebuilds the voters' profiles, so a step for each page would be slow.
_PAGES_A_STEP = 10
# A vote is dated when it is signed, and Snapshot accepts it for six more days, as a multisig needs.
# The seventh day allows for a wrong clock.
_LATE_SECONDS = 7 * 86_400


class Cursor(NamedTuple):
    """The progress of a space's import. Times are Unix seconds."""

    since: int = 0  # Proposals that opened earlier are not wanted.
    second: int = 0  # The next page begins at this second.
    skip: int = 0  # How many votes of that second to skip.
    revisit: int | None = None  # While an import is under way: where the next one will begin.


class Batch(NamedTuple):
    votes: list[Vote]
    cursor: Cursor  # Points just after these votes.
    is_last: bool
    notes: list[str]


def read_batch(hub: Hub, space: str, cursor: Cursor, progress: Progress) -> Batch:
    """Reads up to ten pages of votes.

    It pages by date, since the hub limits `skip`, and a changed vote shifts every later offset.
    """
    votes: list[Vote] = []
    notes: list[str] = []
    for _ in range(_PAGES_A_STEP):
        progress("Reading votes", len(votes), None)
        page = hub.votes(space, cursor.second, cursor.skip)
        if len(page) < PAGE:
            return Batch(votes + page, cursor, True, notes)
        last = page[-1].created
        if page[0].created < last:
            # The last second may have more votes, so leave all of it to the next page.
            votes += [vote for vote in page if vote.created < last]
            cursor = cursor._replace(second=last, skip=0)
            continue
        votes += page
        cursor = cursor._replace(second=last, skip=cursor.skip + PAGE)
        if cursor.skip > MAX_SKIP:
            notes.append(
                f"Snapshot lists only {cursor.skip:,} votes of one second. Any more that were cast "
                f"at {moment_of(last):%Y-%m-%d %H:%M:%S} UTC are missing."
            )
            cursor = cursor._replace(second=last + 1, skip=0)
    return Batch(votes, cursor, False, notes)


def cursor_after(batch: Batch, shielded: Iterable[Vote], now: datetime) -> Cursor:
    """Returns the cursor to save. After the last batch, it rewinds for late and shielded votes."""
    cursor = batch.cursor
    late = int(now.timestamp()) - _LATE_SECONDS if cursor.revisit is None else cursor.revisit
    revisit = max(cursor.since, min([late, *(vote.created for vote in shielded)]))
    return Cursor(cursor.since, revisit) if batch.is_last else cursor._replace(revisit=revisit)


def moment_of(second: int) -> datetime:
    return datetime.fromtimestamp(second, UTC)
