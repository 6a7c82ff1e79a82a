"""How the person wants an upload to be read, as its preview's form carries and changes that."""

import json
from collections.abc import Mapping
from typing import Self

from pydantic import Field, ValidationError

from sync_hermes.api.fields import Input, PersonHandle, parse
from sync_hermes.core.errors import Invalid
from sync_hermes.people.choices.readers import ReadOptions
from sync_hermes.people.choices.readers.doubts import Answer
from sync_hermes.people.choices.readers.models import UPLOAD_LIMITS, DateOrder

_LONGEST = 500_000  # Characters of JSON.


class UploadSettings(Input):
    date_order: DateOrder | None = None
    person: PersonHandle | None = None
    columns: dict[str, str] = Field(default_factory=dict)
    names: dict[PersonHandle, PersonHandle] = Field(default_factory=dict)

    @classmethod
    def shown_in(cls, fields: Mapping[str, str]) -> Self:
        """The settings of the preview that this form was under."""
        try:
            return cls.model_validate_json(fields.get("settings", "{}")[:_LONGEST])
        except ValidationError:
            raise Invalid("The form could not be read. Choose the file again.") from None

    def changed_by(self, fields: Mapping[str, str]) -> "UploadSettings":
        """Applies the form's controls. Each is blank, or absent, unless the person changed it."""
        changed = {name: text for name, text in fields.items() if text.strip()}
        columns, names = dict(self.columns), dict(self.names)
        for name, text in changed.items():
            kind, _, which = name.partition(":")
            if kind == "column":
                columns[f"#{which}"] = text
            elif kind == "doubt":
                columns |= dict(pair.partition("=")[::2] for pair in text[:1_000].split())
            elif kind == "who":
                names[which] = text
        person = changed.get("person", self.person)
        if "person" in changed:
            columns = {name: role for name, role in columns.items() if role != "person"}
        elif "person" in columns.values():
            person = None
        order = changed.get("date_order", self.date_order)
        settings = {"date_order": order, "person": person, "columns": columns, "names": names}
        return parse(UploadSettings, settings)

    @property
    def as_field(self) -> str:
        return json.dumps(self.model_dump(exclude_defaults=True))

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(
            self.date_order, columns=self.columns, person=self.person, limits=UPLOAD_LIMITS
        )


def answer_as_field(answer: Answer) -> str:
    return " ".join(f"{name}={role}" for name, role in answer.columns.items())
