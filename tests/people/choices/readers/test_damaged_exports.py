"""A survey export that is damaged at random is read, or refused clearly. The seed is fixed."""

import random

import pytest

from sync_hermes.core.errors import Invalid, TooLarge
from sync_hermes.people.choices.readers import read_bytes
from tests.support.exports import EXPORTS
from tests.test_damaged_files import ROUNDS, damaged


@pytest.mark.parametrize("path", sorted(EXPORTS.iterdir()), ids=lambda path: path.stem)
def test_a_damaged_export_is_read_or_refused(path):
    dice, good = random.Random(path.name), path.read_bytes()
    for _ in range(ROUNDS):
        try:
            reading = read_bytes(damaged(good, dice), "export.csv")
        except (Invalid, TooLarge) as refusal:
            outcome = str(refusal).removeprefix("export.csv: ")
        else:
            outcome = reading.rows or reading.bad_rows
        assert outcome
