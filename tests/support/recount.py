"""A recount of a file of choices, which shares no code with the product."""

import csv
from collections import Counter, defaultdict
from itertools import combinations

from tests.support.site import command, command_json


def check_counts(name, path):
    """Of the team into which the file was imported."""
    votes, tallies = defaultdict(dict), defaultdict(Counter)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            votes[row["person"]][row["scenario"]] = row["choice"]
            tallies[row["scenario"]][row["choice"]] += 1
    answered = [set(theirs) for theirs in votes.values() if len(theirs) >= 5]

    aligned = command_json("team", "alignment", name, "--limit", 200)
    split = command_json("team", "fault-lines", name, "--limit", 200)

    pairs = aligned["most_aligned"] + aligned["most_divergent"]
    assert len(pairs) == 400
    for pair in pairs:
        one, other = (votes[person] for person in pair["people"])
        assert pair["shared"] == len(one.keys() & other.keys())
        assert pair["agreed"] == len(one.items() & other.items())
    assert aligned["pairs"] == sum(len(a & b) >= 5 for a, b in combinations(answered, 2))
    assert (aligned["people"], aligned["scenarios"]) == (len(votes), len(tallies))
    assert len(split["fault_lines"]) >= 10
    for line in split["fault_lines"] + split["common_ground"]:
        assert line["counts"] == tallies[line["scenario"]]
    assert split["summary"][:40] in command("team", "fault-lines", name).stdout
