"""The field types that operations share, each with its limit."""

import unicodedata
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    StringConstraints,
    ValidationError,
)
from pydantic_core import CoreSchema

from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import one_line, shorten


class Input(BaseModel):
    """Arguments. An unknown one is refused, since ignoring a misspelt field would lose data."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        schema = handler(source)
        _stop_at_first_bad_item(schema)
        return schema


def _stop_at_first_bad_item(schema: object) -> None:
    """Makes collections fail fast. A long list of bad items would make millions of 1 KB errors."""
    if isinstance(schema, dict):
        if schema.get("type") in ("list", "tuple", "set", "frozenset", "dict"):
            schema["fail_fast"] = True
        schema = [part for name, part in schema.items() if name != "default"]
    if isinstance(schema, list | tuple):
        for part in schema:
            _stop_at_first_bad_item(part)


class Output(BaseModel):
    """A reply. Unknown fields are kept, so that an older client can talk to a newer service."""

    model_config = ConfigDict(extra="allow", defer_build=True)


def _tidy_line(value: Any) -> Any:
    return unicodedata.normalize("NFC", one_line(value)) if isinstance(value, str) else value


def _storable(value: str) -> str:
    if "\x00" in value:
        raise ValueError("holds a NUL character, which cannot be stored")
    return value


def _person_handle(value: str) -> str:
    if "|" in value:
        raise ValueError("a handle cannot hold '|', which separates people in moved_by")
    return value


def _path_segment(value: str) -> str:
    if "/" in value or not value.strip("."):
        raise ValueError("is part of a URL, so it cannot hold '/' or be only dots")
    return value


def _iso_8601(value: Any) -> Any:
    """Parses ISO 8601 ourselves, since Pydantic would read 20240315 as a count of seconds."""
    try:
        return value if isinstance(value, datetime) else datetime.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError("write it in ISO 8601, such as 2025-03-15 or 2025-03-15T14:30Z") from None


def _in_utc(value: datetime) -> datetime:
    if not 1900 <= value.year <= 2200:
        raise ValueError(f"the year {value.year} is not between 1900 and 2200")
    return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def _day(value: Any) -> date:
    written = value.isoformat() if isinstance(value, date) else value
    moment: datetime = _iso_8601(written)
    _in_utc(moment)
    return moment.date()


# Spacing and invisible characters are tidied away, so that names that look equal are equal.
_Tidy = BeforeValidator(_tidy_line)
_Short = StringConstraints(min_length=1, max_length=200)

Name = Annotated[str, _Short, _Tidy]
PersonHandle = Annotated[Name, AfterValidator(_person_handle)]
PathName = Annotated[Name, AfterValidator(_path_segment)]
TeamHandle = PathName
Line = Annotated[str, StringConstraints(min_length=1, max_length=5_000), _Tidy]
Text = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=200_000), AfterValidator(_storable)
]
Remark = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=20_000), AfterValidator(_storable)
]
Moment = Annotated[datetime, BeforeValidator(_iso_8601), AfterValidator(_in_utc)]
Day = Annotated[date, BeforeValidator(_day)]
PageSize = Annotated[int, Field(ge=1, le=1_000, description="How many to return.")]
SamePerson = Annotated[
    bool,
    Field(
        description="Confirm that someone who got this handle through another team's invite is "
        "the person you mean."
    ),
]
RowNumber = Annotated[int, Field(ge=1, lt=2**63)]


class AboutPerson(Input):
    person: PersonHandle | None = Field(
        None, description="For the operator. A key always acts for its own person."
    )


class AboutTeam(Input):
    team: TeamHandle


class Page(Input):
    limit: PageSize = 100
    offset: int = Field(0, ge=0, le=10**9, description="How many to skip.")


def explain(error: ValidationError, most: int = 5) -> str:
    """Returns the validation errors as one line.

    It names fields, and never repeats their values.
    """
    findings = []
    for finding in error.errors(include_url=False, include_input=False)[:most]:
        place = shorten(".".join(str(part) for part in finding["loc"]))
        cause = finding["msg"].removeprefix("Value error, ")
        findings.append(f"{place}: {cause}" if place else cause)
    if error.error_count() > most:
        findings.append(f"and {error.error_count() - most:,} more")
    return "; ".join(findings)


_Model = TypeVar("_Model", bound=Input)


def parse(model: type[_Model], arguments: Mapping[str, Any]) -> _Model:
    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        raise Invalid(explain(error)) from None


EditionTime = Annotated[
    datetime | None,
    Field(
        description="When the team's edition was published. A key's figures about colleagues use "
        "it. Null before the first edition, or if the figures are current."
    ),
]
