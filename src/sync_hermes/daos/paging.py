"""Goes through a space's votes by date, and knows where the next import has to begin."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from sync_hermes.core.progress import Progress
from sync_hermes.daos.hub import MAX_SKIP, PAGE, Hub
from sync_hermes.daos.models import Vote

# Each step rebuilds the voters' profiles, so a step for each page would be slow.
_PAGES_A_STEP = 10
# A vote bears the date of its signature, and Snapshot takes it for six days after that, as a
# multisig needs. The seventh is for a clock that is wrong.
_LATE_SECONDS = 7 * 86_400


class Place(NamedTuple):
    """How far a space has been taken, in Unix seconds."""

    since: int = 0  # Proposals that opened earlier are not wanted.
    second: int = 0  # The next page begins here,
    skip: int = 0  # after this many votes.
    revisit: int | None = None  # While an import is under way: where the next one will begin.


class Stretch(NamedTuple):
    votes: list[Vote]
    place: Place  # After them.
    is_last: bool
    notes: list[str]


def read_on(hub: Hub, space: str, place: Place, progress: Progress) -> Stretch:
    """The hub skips few votes, and a changed one shifts the rest. So a page begins at a date."""
    votes: list[Vote] = []
    notes: list[str] = []
    for _ in range(_PAGES_A_STEP):
        progress("Reading votes", len(votes), None)
        page = hub.votes(space, place.second, place.skip)
        if len(page) < PAGE:
            return Stretch(votes + page, place, True, notes)
        last = page[-1].created
        if page[0].created < last:
            # The last second may have more, so it is left whole to the next page.
            votes += [vote for vote in page if vote.created < last]
            place = place._replace(second=last, skip=0)
            continue
        votes += page
        place = place._replace(second=last, skip=place.skip + PAGE)
        if place.skip > MAX_SKIP:
            notes.append(
                f"Snapshot lists only {place.skip:,} votes of one second. Any more that were cast "
                f"at {moment_of(last):%Y-%m-%d %H:%M:%S} UTC are missing."
            )
            place = place._replace(second=last + 1, skip=0)
    return Stretch(votes, place, False, notes)


def place_after(stretch: Stretch, shielded: Iterable[Vote], now: datetime) -> Place:
    """The next import goes back for votes that come in late, and for those revealed by then."""
    place = stretch.place
    late = int(now.timestamp()) - _LATE_SECONDS if place.revisit is None else place.revisit
    revisit = max(place.since, min([late, *(vote.created for vote in shielded)]))
    return Place(place.since, revisit) if stretch.is_last else place._replace(revisit=revisit)


def moment_of(second: int) -> datetime:
    return datetime.fromtimestamp(second, UTC)
