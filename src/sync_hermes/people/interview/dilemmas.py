"""Loads the built-in dilemmas, and orders their options for each person."""

import hashlib
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Dilemma(NamedTuple):
    id: str
    area: str
    question: str
    options: Mapping[str, str]  # By the signal that each stands for.

    def options_for(self, person_id: int) -> list[str]:
        """Shuffles the options, the same way each time, so that position biases nothing."""

        def place(signal: str) -> bytes:
            return hashlib.sha256(f"{person_id} {self.id} {signal}".encode()).digest()

        return [self.options[signal] for signal in sorted(self.options, key=place)]


@cache
def dilemmas() -> dict[str, Dilemma]:
    written = tomllib.loads(files(__package__).joinpath("dilemmas.toml").read_text("utf-8"))
    return {one["id"]: Dilemma(**one) for one in written["dilemma"]}
