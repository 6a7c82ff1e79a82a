"""Batches: groups of votes that were published in the same way.

Two people are compared only within a batch, so nobody can pad a comparison with votes that they
wrote themselves.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

IMPORTED = "imported"  # By the operator.
ASKED = "asked"  # Answers to a question, which members see by name anyway.
VOTED = "voted"  # Recorded by the voters themselves. Followed by the edition's number.
UPLOADED = "uploaded"  # Recorded by an admin for others. Followed by the admin's id.
# The next two count only in totals, under no name. Each is followed by the uploader's id.
PENDING = "pending"  # Uploaded, and its person has not yet accepted or declined the whole upload.
# Uploaded, and then merged into a person who could already see its pairwise agreement. If these
# votes were compared again without a declined row, the difference would reveal colleagues' votes.
MERGED = "merged"
UNNAMED = (PENDING, MERGED)

SMALL_TEAM = 12  # People.

_FEWEST_VOTERS, _MOST_VOTERS = 3, 10
_TOO_FEW_TO_HIDE = 4  # With this few voters, a scenario's totals reveal its votes anyway.


def uploaded_by(person_id: int) -> str:
    return f"{UPLOADED} {person_id}"


def pending_from(person_id: int) -> str:
    return f"{PENDING} {person_id}"


def uploader_of(batch: str | None) -> int | None:
    kind, _, person_id = (batch or "").partition(" ")
    return int(person_id) if kind in (UPLOADED, *UNNAMED) else None


def voted_in(edition: int) -> str:
    return f"{VOTED} {edition}"


def quorum_of(people: int, with_keys: int) -> int:
    """Returns how many self-recorded votes on a scenario must wait before any is published."""
    if people == 2:
        return 2
    return min(max(_FEWEST_VOTERS, -(-with_keys // 3)), _MOST_VOTERS)


def divided_to_close(people: int) -> int:
    """Returns how many divided scenarios a batch of self-recorded votes needs before it closes."""
    return 5 if people <= SMALL_TEAM else 10


def divided_to_compare(people: int) -> int:
    """Returns how many divided scenarios two people must share in a batch to be compared in it."""
    return 5 if people <= SMALL_TEAM else 8


def is_divided(votes: NDArray[Any], largest: NDArray[Any]) -> NDArray[np.bool_]:
    """For each scenario, whether it has enough dissent to help hide other votes.

    Where nearly all agree, a pair's agreement can be guessed and subtracted from their total.
    """
    dissent = votes - largest
    return np.asarray((dissent >= np.maximum(2, votes / 5)) | (votes <= _TOO_FEW_TO_HIDE))


def is_tally_divided(counts: Collection[int]) -> bool:
    return bool(is_divided(np.array(sum(counts)), np.array(max(counts))))
