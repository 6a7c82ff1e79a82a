"""What a person lets their agent's plugin do beyond reading the profile."""

from collections.abc import Mapping
from typing import NamedTuple


class Consent(NamedTuple):
    """None means that the person has not answered."""

    send_messages: bool | None = None  # Send their messages to the service, to find precedents.
    reflect: bool | None = None  # Use their own model to read their reasons.
    evaluate: bool | None = None  # Use their model to predict their choices, to test the profile.

    @classmethod
    def of(cls, settings: Mapping[str, object]) -> "Consent":
        said = (settings.get(name) for name in cls._fields)
        return cls(*(one if isinstance(one, bool) else None for one in said))

    def said(self) -> dict[str, bool]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    def or_else(self, earlier: "Consent") -> "Consent":
        return Consent.of(earlier.said() | self.said())


UNSAID = Consent()
