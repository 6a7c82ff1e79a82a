"""Follows stated preferences from one person to the next."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

LONGEST_CHAIN = 5


class Followed(NamedTuple):
    chains: list[list[int]]  # The shortest to each person who is reached, nearest first.
    cycles: list[list[int]]  # Each ends with someone who is in it twice.


def follow(start: int, delegates: Mapping[int, Sequence[int]]) -> Followed:
    """A chain stops at someone whose first choice is themselves."""
    chains, cycles, reached = [], [], {start}
    waiting = deque([[start]])
    while waiting:
        chain = waiting.popleft()
        for delegate in delegates.get(chain[-1], ()):
            if delegate == chain[-1]:
                break
            if delegate in chain:
                cycles.append([*chain, delegate])
            elif delegate not in reached and len(chain) <= LONGEST_CHAIN:
                reached.add(delegate)
                chains.append([*chain, delegate])
                waiting.append(chains[-1])
    return Followed(chains, cycles)
