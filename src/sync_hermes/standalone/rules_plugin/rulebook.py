"""The validated rules that `rules apply` writes as JSON, so the plugin needs no YAML parser."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from .places import Places


class Rulebook(NamedTuple):
    values: Mapping[str, Any]  # By a rule's name in `rules.yaml`, such as `gates.cross_profile`.
    source: str  # The digest of `rules.yaml`.
    was_sealed: bool  # If true, a missing seal has been deleted.

    @classmethod
    def read(cls, places: Places) -> "Rulebook":
        return cls(**json.loads(places.rulebook.read_bytes()))

    def text(self) -> str:
        return json.dumps(self._asdict(), indent=1, sort_keys=True) + "\n"
