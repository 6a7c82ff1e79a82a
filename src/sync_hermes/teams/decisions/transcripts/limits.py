"""Size limits for a transcript. A meeting of three hours is far below each."""

from sync_hermes.core.errors import TooLarge

MAX_BYTES = 20_000_000
MAX_UTTERANCES = 100_000
MAX_SENTENCES = 100_000
MAX_LINES = 500_000
# Characters: over 30 hours of speech. Finding decisions takes many times as much memory.
MAX_SPEECH = 2_000_000
MAX_UNPACKED_BYTES = 50_000_000
MAX_XML_TAGS = 2_000_000
MAX_JSON_DEPTH = 32
MAX_JSON_CONTAINERS = 500_000
MAX_JSON_VALUES = 2_000_000


def check_limit(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise TooLarge(f"it is past the limit of {limit:,} {unit}. Give one meeting at a time.")
