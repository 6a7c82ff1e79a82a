"""Where skills may lie. One can be inside another's folder, but no path belongs to two."""

from collections.abc import Iterable

from .files import SUPPORT, folded


def inside(place: str, outer: str) -> str | None:
    """Its path from the outer place, folded, if it lies below that."""
    place, start = folded(place), f"{folded(outer)}/"
    return place.removeprefix(start) if place.startswith(start) else None


def overlaps(place: str, outer: str, paths: Iterable[str]) -> bool:
    """Whether a skill with these files, in the outer place, would reach into that place."""
    if (inner := inside(place, outer)) is None:
        return False
    return any(
        inner.partition("/")[0] in SUPPORT
        or f"{path}/".startswith(f"{inner}/")
        or inner.startswith(f"{path}/")
        for path in map(folded, paths)
    )
