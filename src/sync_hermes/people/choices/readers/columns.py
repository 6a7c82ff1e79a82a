"""Maps a file's headers to the columns of the choice table."""

from collections.abc import Sequence

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import header_key, listed, quoted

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


def column_named(header: object, person_column: str | None = None) -> str | None:
    key = header_key(header)
    if key and key == header_key(person_column):
        return "person"
    return _EXACT.get(key) or _LOOSE.get(key)


def is_known_header(header: object, person_column: str | None = None) -> bool:
    return column_named(header, person_column) is not None


def missing_columns(headers: Sequence[object], person_column: str | None = None) -> list[str]:
    present = {column_named(header, person_column) for header in headers}
    return [" or ".join(either) for either in _REQUIRED if present.isdisjoint(either)]


def place_columns(headers: Sequence[str], person_column: str | None = None) -> dict[str, int]:
    """Returns each named column's position. A column's exact name wins over a synonym."""
    claims: dict[str, list[int]] = {}
    for position, header in enumerate(headers):
        if column := column_named(header, person_column):
            claims.setdefault(column, []).append(position)
    if person_column:
        claims["person"] = [place_person_column(headers, person_column)]

    places = {}
    for column, positions in claims.items():
        best = [at for at in positions if header_key(headers[at]) in _EXACT] or positions
        if len(best) > 1:
            raise _claimed_twice(column, [headers[at] for at in best])
        places[column] = best[0]
    return places


def place_person_column(headers: Sequence[str], person_column: str) -> int:
    keys = [header_key(header) for header in headers]
    matches = keys.count(header_key(person_column))
    if matches != 1:
        raise Invalid(
            f"--person-column {quoted(person_column)} must name one column, and names {matches}. "
            f"The header has {listed(filter(None, headers))}."
        )
    return keys.index(header_key(person_column))


def _claimed_twice(column: str, headers: list[str]) -> Invalid:
    if len({header_key(header) for header in headers}) < len(headers):
        return Invalid(f"duplicate column {column}: {listed(headers)}. Remove or rename one.")
    flag = ", or name it with --person-column" if column == "person" else ""
    return Invalid(
        f"{listed(headers)} could each be the column {column}. "
        f"Rename the right one to {column}{flag}."
    )
