"""The roles that the user gives to columns, and the report of what each column became."""

import re
from collections.abc import Collection, Sequence

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import header_key, listed, quoted
from sync_hermes.people.choices.readers.columns import COLUMNS, column_named
from sync_hermes.people.choices.readers.models import (
    DATE,
    IGNORE,
    PERSON,
    QUESTION,
    REASON,
    ColumnUse,
    Heading,
    Layout,
    ReadOptions,
)

ROLES = {
    Layout.TABLE: (*COLUMNS, IGNORE),
    Layout.FORM: (PERSON, DATE, QUESTION, REASON, IGNORE),
    Layout.LOOMIO: (),
}

_NUMBER = re.compile(r"#(\d{1,6})")
_MOST_LISTED = 40
_MOST_PARTS_OF_A_NAME = 3


def role_named(word: str) -> str:
    """Returns the role that a word means, such as `rationale` for "reason"."""
    return column_named(word) or word.strip().lower()


def given_roles(
    headings: Sequence[Heading], options: ReadOptions, layout: Layout
) -> dict[int, str]:
    """Returns the roles that the user named, by position and in the order given.

    In a form, a reason may name the column of its question, as in `rationale:#3`.
    """
    named = [(options.person_column, PERSON, "--person-column")] if options.person_column else []
    named += [(name, role, "--column") for name, role in options.columns.items()]
    positions = _positions(headings) if named else {}
    roles = {}
    for name, wanted, flag in named:
        word, _, question = wanted.partition(":")
        role = role_named(word)
        if role not in ROLES[layout] or (question and (role, layout) != (REASON, Layout.FORM)):
            raise Invalid(
                f"it is read as a {layout}, whose columns cannot be {quoted(wanted)}. "
                f"Give --column one of {', '.join(ROLES[layout])}."
            )
        if question:
            role += f":#{_position(headings, positions, question, flag) + 1}"
        roles[_position(headings, positions, name, flag)] = role
    if list(roles.values()).count(PERSON) > _MOST_PARTS_OF_A_NAME:
        raise Invalid(f"a person can be named by {_MOST_PARTS_OF_A_NAME} columns at most.")
    if options.person and PERSON in roles.values():
        raise Invalid("give either --person or a column for the person, and not both.")
    return roles


def note_on_ignored(columns: Collection[ColumnUse]) -> list[str]:
    ignored = [
        (quoted(column.header) if column.header else f"#{column.number}")
        + (f" ({column.detail})" if column.detail else "")
        for column in columns
        if column.role == IGNORE and (column.header or column.detail)
    ]
    more = f" and {len(ignored) - _MOST_LISTED:,} more" if ignored[_MOST_LISTED:] else ""
    return [f"Ignored columns: {', '.join(ignored[:_MOST_LISTED])}{more}."] if ignored else []


def _positions(headings: Sequence[Heading]) -> dict[str, set[int]]:
    positions: dict[str, set[int]] = {}
    for at, heading in enumerate(headings):
        for name in filter(None, (heading.text, heading.code)):
            positions.setdefault(header_key(name) or name, set()).add(at)
    return positions


def _position(
    headings: Sequence[Heading], positions: dict[str, set[int]], name: str, flag: str
) -> int:
    if number := _NUMBER.fullmatch(name):
        matches = {int(number[1]) - 1} & set(range(len(headings)))
    else:
        matches = positions.get(header_key(name) or name, set())
    if len(matches) == 1:
        return min(matches)
    fix = f"The header has {listed(one.text for one in headings if one.text)}."
    if matches:
        fix = f"Give its number instead: {listed(f'#{at + 1}' for at in sorted(matches))}."
    raise Invalid(f"{flag} {quoted(name)} must name one column, and names {len(matches)}. {fix}")
