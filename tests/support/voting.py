"""Made-up votes with a known structure."""

import random
from datetime import UTC, datetime, timedelta

from sync_hermes.api.evaluation import EVALUATE_TEAM
from sync_hermes.api.forecasts import PREDICT_CHOICES

START = datetime(2025, 1, 1, tzinfo=UTC)


def vote(person, scenario, choice, hour, **columns):
    return {
        "person": person,
        "scenario": scenario,
        "question": f"Adopt motion {scenario}?",
        "options": "Yes|No",
        "choice": choice,
        "decided_at": (START + timedelta(hours=hour)).isoformat(),
        **columns,
    }


def votes_by(choose, people, scenarios, seed=0):
    """`choose(draw, person's number, scenario's number)` says whether that vote is a Yes."""
    draw = random.Random(seed)
    pairs = [(p, s) for s in range(scenarios) for p in draw.sample(range(people), people)]
    return [
        vote(f"p{p}", f"s{s}", "Yes" if choose(draw, p, s) else "No", hour)
        for hour, (p, s) in enumerate(pairs)
    ]


def two_camps(people=20, scenarios=24):
    """Even and odd people oppose each other. Which camp says Yes is a toss-up."""
    side = random.Random(1).choices((0, 1), k=scenarios)
    return votes_by(
        lambda draw, p, s: (p % 2 == side[s]) != (draw.random() < 0.05), people, scenarios
    )


def habits(people=6, scenarios=30):
    """Even people mostly say Yes, and odd ones No."""
    return votes_by(lambda draw, p, s: draw.random() < (0.1 if p % 2 else 0.9), people, scenarios)


def coin_flips(people=20, scenarios=24):
    return votes_by(lambda draw, p, s: draw.random() < 0.6, people, scenarios)


def predicted(site, rows, team="crew"):
    reply = site.operator.call(PREDICT_CHOICES, team=team, rows=rows)
    return [one.probabilities for one in reply.predictions]


def evaluated(site, team="crew", **arguments):
    """After the service's jobs have run."""
    site.service.jobs.run_due()
    return site.operator.call(EVALUATE_TEAM, team=team, **arguments)
