"""How often planted camps are found, and how often a team without any is said to have some.

    python -m benchmarks.camps [--first-seed 0]

Develop on seeds under 1,000,000. The published figures are from those that follow.
"""

import argparse

import numpy as np

from benchmarks.planted_teams import THREE_WAYS, Team
from sync_hermes.teams.views.camps import find_camps
from sync_hermes.teams.views.clustering import adjusted_rand

ALIKE = 0.8

PLANTED = [
    Team((2, 1), 12, noise=0.1),
    Team((2, 1), 24, noise=0.1, absent=0.1),
    Team((2, 1), 40, noise=0.1, absent=0.1),
    Team((2, 1), 40, noise=0.2, absent=0.1),
    Team((2, 1), 24, THREE_WAYS, noise=0.1, absent=0.1),
    Team((4, 4), 12, noise=0.1, absent=0.1),
    Team((4, 4), 24, noise=0.2, absent=0.2),
    Team((4, 4), 40, noise=0.2, absent=0.2),
    Team((6, 2), 24, noise=0.1, absent=0.2),
    Team((3, 3, 2), 24, THREE_WAYS, noise=0.1, absent=0.1),
    Team((3, 3, 2), 40, noise=0.15, absent=0.1),
    Team((25, 25), 12, noise=0.1, absent=0.2),
    Team((25, 25), 12, noise=0.2, absent=0.2),
    Team((25, 25), 24, noise=0.2, absent=0.2),
    Team((40, 10), 12, noise=0.1, absent=0.2),
    Team((40, 10), 24, noise=0.2, absent=0.2),
    Team((40, 10), 24, noise=0.1, absent=0.2, habit=1),
    Team((17, 17, 16), 24, noise=0.1, absent=0.2),
    Team((30, 12, 8), 40, noise=0.2, absent=0.2),
    Team((30, 12, 8), 24, THREE_WAYS, noise=0.15, absent=0.2),
]
SIZES = (3, 4, 8, 50)
RANDOM = {
    "Even odds, 12 scenarios": Team((), 12),
    "Lopsided odds, 24 scenarios": Team((), 24, lopsided=True),
    "Lopsided, 3 options, 40% absent, 40 scenarios": Team(
        (), 40, THREE_WAYS, absent=0.4, lopsided=True
    ),
    "Yes habits, even odds, 24 scenarios": Team((), 24, habit=1),
    "Yes habits, lopsided, 20% absent, 40 scenarios": Team(
        (), 40, absent=0.2, lopsided=True, habit=1
    ),
}


def outcome(team: Team, seed: int) -> str:
    record = team.record(seed)
    camps = find_camps(record, record.everything)
    if not camps.number:
        return "none"
    # Someone in no camp counts as a mismatch.
    alike = adjusted_rand(team.camp_of, camps.of_person + 1)
    return "found" if camps.number == len(team.camps) and alike >= ALIKE else "other"


def outcomes(team: Team, seeds: range) -> np.ndarray:
    return np.array([outcome(team, seed) for seed in seeds])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1_000_000)
    parser.add_argument("--planted", type=int, default=100, help="Teams for each planted case.")
    parser.add_argument("--random", type=int, default=500, help="Teams for each random case.")
    options = parser.parse_args()
    first = options.first_seed

    print("| Camps | Scenarios | Options | Noise | Absent | Found | Other camps | None |")
    print("|---" * 8 + "|")
    for team in PLANTED:
        seen = outcomes(team, range(first, first + options.planted))
        sizes = "/".join(map(str, team.camps)) + (", yes habits" if team.habit else "")
        rates = " | ".join(f"{np.mean(seen == one):.0%}" for one in ("found", "other", "none"))
        print(
            f"| {sizes} | {team.scenarios} | {len(team.options)} | {team.noise:.0%} "
            f"| {team.absent:.0%} | {rates} |"
        )

    print("\n| False camps | " + " | ".join(f"{size} people" for size in SIZES) + " |")
    print("|---" * (len(SIZES) + 1) + "|")
    for case, team in RANDOM.items():
        seeds = range(first, first + options.random)
        seen = [outcomes(team._replace(camps=(size,)), seeds) for size in SIZES]
        print(f"| {case} | " + " | ".join(f"{np.mean(one != 'none'):.1%}" for one in seen) + " |")


if __name__ == "__main__":
    main()
