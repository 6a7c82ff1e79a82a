"""The rules as `rules apply` checked them and wrote them out, so that nothing here reads YAML."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from .places import Places


class Rulebook(NamedTuple):
    values: Mapping[str, Any]  # By a rule's name in `rules.yaml`, such as `gates.cross_profile`.
    source: str  # The digest of that file.
    was_sealed: bool  # If so, a seal that is missing has been taken away.

    @classmethod
    def read(cls, places: Places) -> "Rulebook":
        return cls(**json.loads(places.rulebook.read_bytes()))

    def text(self) -> str:
        return json.dumps(self._asdict(), indent=1, sort_keys=True) + "\n"
