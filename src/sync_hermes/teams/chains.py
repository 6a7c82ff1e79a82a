"""Follows stated preferences from one person to the next."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

LONGEST_CHAIN = 5


class Followed(NamedTuple):
    chains: list[list[int]]  # The shortest to each person who is reached, nearest first.
    cycles: list[list[int]]  # Each ends with someone who is in it twice.


def follow(start: int, delegates: Mapping[int, Sequence[int]]) -> Followed:
    chains = {start: [start]}
    waiting = deque([start])
    while waiting:
        chain = chains[waiting.popleft()]
        for delegate in delegates.get(chain[-1], ()):
            if delegate not in chains and len(chain) <= LONGEST_CHAIN:
                chains[delegate] = [*chain, delegate]
                waiting.append(delegate)
    among_reached = {one: [to for to in delegates.get(one, ()) if to in chains] for one in chains}
    return Followed(list(chains.values())[1:], _cycles(start, among_reached))


def _cycles(start: int, delegates: Mapping[int, Sequence[int]]) -> list[list[int]]:
    """Depth first, since a cycle need not lie along anyone's shortest chain."""
    cycles, seen = [], {start}
    path, untried = [start], [iter(delegates[start])]
    while path:
        delegate = next(untried[-1], None)
        if delegate is None:
            del path[-1], untried[-1]
        elif delegate in path:
            cycles.append([*path, delegate])
        elif delegate not in seen:
            seen.add(delegate)
            path.append(delegate)
            untried.append(iter(delegates[delegate]))
    return cycles
