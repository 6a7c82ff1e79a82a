"""Finds the column that says who answered, or the two that hold a first name and a surname."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sync_hermes.core.grids.cells import header_key, quoted
from sync_hermes.core.text import fold
from sync_hermes.people.choices.readers.doubts import Answer, Doubt
from sync_hermes.people.choices.readers.surveys import wording
from sync_hermes.people.choices.readers.surveys.contents import Column, Prose, Shape, names_someone
from sync_hermes.people.choices.readers.surveys.ticks import is_comment_on

_MOST_OFFERED = 5
_NOBODYS = (Shape.TIME, Shape.DATE, Shape.NETWORK, Shape.LINK, Shape.NUMBER)


class Naming(NamedTuple):
    """The columns that together name a person."""

    columns: tuple[Column, ...]

    @property
    def header(self) -> str:
        return " and ".join(quoted(column.header) for column in self.columns)

    def names(self) -> dict[int, str]:
        """The name in each row that has one, by the row's index."""
        rows = sorted({row for column in self.columns for row in column.texts})
        joined = (
            (row, full_name([one.texts.get(row, "") for one in self.columns])) for row in rows
        )
        return {row: name for row, name in joined if name}

    def as_answer(self) -> Answer:
        return Answer(self.header, {column.at: "person" for column in self.columns})


def full_name(parts: Sequence[str]) -> str:
    """Joins the parts of a name. A surname that the name ends with already is not repeated."""
    name = ""
    for part in filter(names_someone, parts):
        if not fold(name).endswith(f" {fold(part)}"):
            name = f"{name} {part}".strip()
    return name


def with_other_half(column: Column, columns: Sequence[Column]) -> Naming:
    """Adds the surname to a first name. Beside a first name, `Name` and `Nom` mean the surname."""
    key = _key(column)
    if key in wording.FIRST_NAMES or key in wording.NAMES:
        if surname := next((one for one in columns if _key(one) in wording.SURNAMES), None):
            first = (one for one in columns if _key(one) in wording.FIRST_NAMES and one.texts)
            return Naming((column if column.holds_names() else next(first, column), surname))
        first_name = next((one for one in columns if _key(one) in wording.FIRST_NAMES), None)
        name = next((one for one in columns if _key(one) in wording.NAMES), None)
        if first_name and name and name.texts:
            return Naming((name,) if _starts_with(name, first_name) else (first_name, name))
    return Naming((column,))


def find_respondent(columns: Sequence[Column], lines: Sequence[int]) -> Naming | Doubt:
    """`columns` are those whose use is still open, and `lines` has each row's line."""
    ranked = _ranked(columns)
    if not ranked:
        return _anonymous(columns)
    # Prefer the column that names the most people, since an email address is often optional.
    best, *others = sorted(ranked, key=lambda one: (_is_id(one), -len(one.names())))
    for other in others:
        if not _is_id(other) and (rows := _two_people_as_one(best.names(), other.names())):
            first, second = (quoted(other.names()[row]) for row in rows)
            return Doubt(
                f"lines {lines[rows[0]]} and {lines[rows[1]]} have the same {best.header}, but "
                f"{other.header} calls them {first} and {second}. Which column says who answered?",
                [other.as_answer(), best.as_answer()],
            )
    return best


def could_name_people(columns: Sequence[Column]) -> list[Answer]:
    """Offers the columns that may name people, though their headers do not say so."""
    likely = [
        column
        for column in columns
        if column.texts
        and not (column.heading.is_the_tools or wording.is_bookkeeping(column.header))
        and not _belongs_to_an_answer(column)
        and (column.shape is Shape.EMAIL or column.holds_names() or _could_be_handles(column))
    ]
    likely.sort(key=lambda column: not (column.shape is Shape.EMAIL or column.holds_names()))
    return [Naming((column,)).as_answer() for column in likely[:_MOST_OFFERED]]


def _ranked(columns: Sequence[Column]) -> list[Naming]:
    """The namings that name anyone, best header first."""
    has_random_ids = any(header_key(column.header) in wording.TOOL_IDS for column in columns)
    ranks = [(rank, one.at, one) for one in columns if (rank := _rank(one)) is not None]
    namings = [
        with_other_half(column, columns) for _, _, column in sorted(ranks)[: _MOST_OFFERED * 2]
    ]
    namings = [one for one in namings if one.names() and not (has_random_ids and _is_id(one))]
    if any(not _is_id(naming) for naming in namings):
        return namings
    # In a language that we lack, the addresses still show who answered.
    addresses = [
        Naming((column,))
        for column in columns
        if column.shape is Shape.EMAIL
        and column.is_mostly_different
        and (wording.asks_for_contact(column.header) or not wording.is_sentence(column.header))
    ]
    return addresses if len(addresses) == 1 else namings


def _anonymous(columns: Sequence[Column]) -> Doubt:
    if answers := could_name_people([one for one in columns if one.is_mostly_different]):
        return Doubt("no header says who answered. Which column names the person?", answers)
    return Doubt(
        "it looks like an anonymous form: no column names the person, so the answers are nobody's. "
        "Collect a name or an email address. If a column does hold one, name it with "
        "--person-column.",
        [],
    )


def _two_people_as_one(names: Mapping[int, str], others: Mapping[int, str]) -> list[int]:
    """Returns two rows that share a name, though another column tells them apart, or else none."""
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row, name in names.items():
        if row in others:
            rows_of[fold(name)].append(row)
    for first, *later in rows_of.values():
        for row in later:
            shorter, longer = sorted((fold(others[first]), fold(others[row])), key=len)
            if not f"{longer} ".startswith(f"{shorter} "):
                return [first, row]
    return []


def _belongs_to_an_answer(column: Column) -> bool:
    label = column.heading.part or column.header
    return wording.is_other_option(label) or is_comment_on(label)


def _could_be_handles(column: Column) -> bool:
    is_short = column.prose is Prose.NO and column.shape not in _NOBODYS
    return is_short and not wording.is_sentence(column.header)


def _starts_with(name: Column, first_name: Column) -> bool:
    return all(text.startswith(first_name.texts.get(row, "")) for row, text in name.texts.items())


def _rank(column: Column) -> int | None:
    # A box to tick may be called "Email" too, and then holds that word.
    if column.counts.keys() == {column.heading.part or column.header}:
        return None
    ranks = map(wording.person_rank, (column.header, column.heading.part, column.heading.code))
    return next((rank for rank in ranks if rank is not None), None)


def _key(column: Column) -> str:
    heading = column.heading
    is_named_by_code = heading.is_the_tools and heading.code.startswith("Recipient")
    return wording.name_key(heading.code if is_named_by_code else heading.part or heading.text)


def _is_id(naming: Naming) -> bool:
    return _key(naming.columns[0]).endswith("id")
