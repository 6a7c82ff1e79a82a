"""Which one option a ballot stands for, in each of Snapshot's voting types."""

from sync_hermes.api.daos import Skip

RANKED = ("ranked-choice", "copeland")

_SINGLE = ("single-choice", "basic", "")  # The oldest proposals have no type.
_WEIGHTED = ("weighted", "quadratic")


def option_of(ballot: object, voting_type: str, options: int) -> int | Skip:
    """Its number, from 1 as in the ballot."""
    if voting_type in _SINGLE:
        backed = _numbers([ballot], options)
    elif voting_type == "approval":
        backed = _numbers(ballot, options)
    elif voting_type in RANKED:
        ranking = _numbers(ballot, options)
        backed = ranking[:1] if ranking and len(ranking) == options else None
    elif voting_type in _WEIGHTED:
        backed = _with_weight(ballot, options)
    else:
        return Skip.UNKNOWN_TYPE
    if backed is None:
        return Skip.INVALID
    if len(backed) == 1:
        return backed[0]
    return Skip.SPLIT if backed else Skip.BLANK


def _numbers(given: object, options: int) -> list[int] | None:
    if isinstance(given, list) and all(type(n) is int and 1 <= n <= options for n in given):
        return given if len(set(given)) == len(given) else None
    return None


def _with_weight(given: object, options: int) -> list[int] | None:
    if not isinstance(given, dict):
        return None
    named = _numbers(
        [int(key) if key.isdecimal() and len(key) < 9 else 0 for key in given], options
    )
    if named is None or not all(type(w) in (int, float) and w >= 0 for w in given.values()):
        return None
    return [number for number, weight in zip(named, given.values(), strict=True) if weight]
