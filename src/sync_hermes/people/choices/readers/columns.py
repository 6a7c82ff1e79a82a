"""Maps a file's headers to the columns of the choice table."""

from collections.abc import Iterable, Mapping

from sync_hermes.core.grids.cells import header_key

# Words that could mean either of two columns, such as "id", "title" or "option", are left out.
_SYNONYMS = {
    "person": "voter, user, participant, respondent, member, handle, name, full name, username, "
    "email, email address, person id, person name, voter id, user id, participant id, "
    "respondent id, member id",
    "choice": "vote, answer, response, final choice, final vote",
    "scenario": "scenario id, question id, proposal id",
    "question": "question text",
    "context": "background",
    "category": "",
    "options": "answer options",
    "first_choice": "initial choice, first vote, initial vote",
    "rationale": "reason, reasons, reasoning, why, justification, explanation",
    "moved_by": "influenced by, persuaded by",
    "decided_at": "timestamp, date, datetime, decided, decided on, voted at, submitted at",
}
_REQUIRED = (("person",), ("choice",), ("scenario", "question"))


def header_keys(headers: str) -> tuple[str, ...]:
    return tuple(header_key(header) for header in headers.split(",") if header)


_EXACT = {header_key(column): column for column in _SYNONYMS}
_LOOSE = {key: column for column, words in _SYNONYMS.items() for key in header_keys(words)}
COLUMNS = tuple(_SYNONYMS)


def column_named(header: object) -> str | None:
    key = header_key(header)
    return _EXACT.get(key) or _LOOSE.get(key)


def is_known_header(header: object) -> bool:
    return column_named(header) is not None


def missing_columns(present: Iterable[str | None]) -> list[str]:
    """Returns the required columns that are not among these."""
    found = set(present)
    return [" or ".join(either) for either in _REQUIRED if found.isdisjoint(either)]


def claims_on_columns(headers: Mapping[int, str]) -> dict[str, list[int]]:
    """Returns the positions that could be each column. Its exact name wins over a synonym."""
    claims: dict[str, list[int]] = {}
    for position, header in headers.items():
        if column := column_named(header):
            claims.setdefault(column, []).append(position)
    return {
        column: [at for at in positions if header_key(headers[at]) in _EXACT] or positions
        for column, positions in claims.items()
    }
