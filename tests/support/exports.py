"""Reads made-up survey exports, given as lines or by the name of a sample."""

import pytest

from sync_hermes.people.choices.readers import ReadOptions, Unsure, read_bytes, read_path
from tests.needs import ROOT

EXPORTS = ROOT / "tests/people/choices/readers/exports"


def read(*lines, **options):
    return read_bytes("\n".join(lines).encode(), "form.csv", ReadOptions(**options))


def sample(name, **options):
    return read_path(EXPORTS / f"{name}.csv", ReadOptions(**options))


def answers(reading):
    return [(row.person, row.question, row.choice, row.rationale) for row in reading.rows]


def moments(reading):
    return [f"{row.decided_at:%Y-%m-%d %H:%M}" for row in reading.rows]


def unsure_of(*lines, **options):
    with pytest.raises(Unsure) as raised:
        read(*lines, **options)
    return raised.value
