"""Whether the store can be written, which even a read needs for its audit row."""

from sync_hermes.access.rate_limit import take_turns
from sync_hermes.core.clock import system_clock
from sync_hermes.core.database import Database


def check_writable(database: Database) -> None:
    """By a real commit: a full disk and a standby both answer a SELECT."""
    with database.connect() as db:
        take_turns(db, ["readiness"], system_clock())
        db.commit()
