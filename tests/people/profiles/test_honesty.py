"""Small, seeded runs of what `benchmarks/profile_honesty.py` measures."""

import csv
import random

from benchmarks.made_up_people import PLANTED, mixed, rows_for, team_around, with_names_shuffled
from sync_hermes.api.profiles import LOW_CONFIDENCE
from sync_hermes.app.demo import load_demo
from sync_hermes.core.progress import silent
from sync_hermes.core.settings import Settings
from sync_hermes.people.signals.catalog import NAMES
from tests.needs import shared_data
from tests.support.profiles import established


def test_with_names_shuffled_hardly_anyone_gets_a_trait_or_a_change(sqlite_site):
    with shared_data("choices/gnars.csv").open(encoding="utf-8", newline="") as file:
        rows = with_names_shuffled(list(csv.DictReader(file)), random.Random(7))
    speakers = [row["person"] for row in rows if row["rationale"]]

    sqlite_site.record(rows)

    profiles = [sqlite_site.profile(one) for one in set(speakers) if speakers.count(one) >= 5]
    assert len(profiles) > 30
    assert sum(bool(established(one)) for one in profiles) <= 0.1 * len(profiles)
    assert sum(bool(one.changes) for one in profiles) <= 0.1 * len(profiles)


def test_someone_planted_among_twenty_mixed_people_is_found(sqlite_site):
    found, mistaken = [], []
    for name in NAMES[::3]:
        site = sqlite_site.beside(tenant=name)
        site.record(team_around([name] * 30, random.Random(name)))
        found.append(name in established(site.profile(PLANTED)))
        mistaken += [bool(established(site.profile(f"mixed{n}"))) for n in range(20)]

    assert sum(found) >= 0.75 * len(found)
    assert sum(mistaken) <= 0.1 * len(mistaken)


def test_confidence_rises_with_consistent_reasons_and_not_with_scattered_ones(sqlite_site):
    chance = random.Random(7)
    people = {f"of{n}": ["evidence"] * n for n in (5, 12, 30)} | {"scattered": mixed(30, chance)}
    sqlite_site.record(rows_for(people, chance))

    few, some, many, scattered = (sqlite_site.profile(person) for person in people)

    assert few.model_confidence < LOW_CONFIDENCE < some.model_confidence < many.model_confidence
    assert "Confidence is high" in many.context_block
    assert scattered.model_confidence < LOW_CONFIDENCE
    assert scattered.context_block.startswith("Over the last 30 choices, no one signal leads.")
    assert "Confidence is low" in scattered.context_block


def test_the_demos_two_people_are_known_with_some_confidence():
    profiles, _ = load_demo(Settings.from_environment(), silent)

    assert min(profile.model_confidence for profile in profiles) >= LOW_CONFIDENCE
