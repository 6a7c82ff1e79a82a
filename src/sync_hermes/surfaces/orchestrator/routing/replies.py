"""Parses a short reply to a question that the orchestrator asked. Other text is a new request."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sync_hermes.core.text import fold
from sync_hermes.surfaces.orchestrator.routing import captures, names, outcome_tags, phrasing
from sync_hermes.surfaces.orchestrator.routing.pasted import Message
from sync_hermes.surfaces.orchestrator.routing.phrasing import pattern
from sync_hermes.surfaces.orchestrator.routing.routes import Reach
from sync_hermes.surfaces.orchestrator.routing.skill_calls import SkillCall

_YES = pattern(r"(?:(?:yes|yep|yeah|y|ok|okay|sure|correct|confirm(?:ed)?|go ahead|do it)\W*)+")
_NO = pattern(r"(?:(?:no|nope|n|neither|none|cancel|stop|never ?mind|forget it|don't)\W*)+")
_AROUND = pattern(
    r"^(?:(?:it's|it is|it was|I mean|use|for|in|as|the|a) )+|(?: (?:one|option))?[ .!,]*$"
)
_PLACES = ("first", "second", "third", "fourth", "fifth")


def bare(reply: str) -> str:
    return _AROUND.sub("", phrasing.normalize(reply)).strip("\"'`")


def declines(reply: str) -> bool:
    return bool(_NO.fullmatch(bare(reply)))


def chosen(reply: str, options: Sequence[Any], by_digit: bool = True) -> Any:
    """Returns the option that the reply picks by position, such as "the second", or None."""
    word = bare(reply).lower()
    for at, (place, option) in enumerate(zip(_PLACES, options, strict=False), 1):
        if word == place or (by_digit and word.strip("()") == str(at)):
            return option
    return options[-1] if options and word in ("last", "latter") else None


def team_of(reply: str, reach: Reach) -> str | None:
    word = bare(reply)
    name = pattern(r"^team:? | team$").sub("", word)
    for team in reach.teams:
        if fold(team) in (fold(name), fold(word)):
            return team
    if name != word and re.fullmatch(r"\w[\w.-]{0,199}", name) and names.is_name(name):
        return name
    placed: str | None = chosen(reply, reach.teams)
    return placed


def filled(
    call: SkillCall, pending: dict[str, Any], reply: Message, reach: Reach
) -> SkillCall | None:
    missing, word = pending["missing"], bare(reply.request)
    if missing == "transcript":
        has_source = reach.has_file or captures.source_of(reply)
        is_all = len(word.split()) <= 6 and not names.teams_in(word, reach.teams)[0]
        if (
            has_source
            and is_all
            and not pattern(r"\bno|n't\b|\bwait|\?").search(word.split("/")[0])
        ):
            return call.given(**({} if reach.has_file else captures.source_of(reply)))
    if reply.pasted:
        return None
    if missing == "team" and (team := team_of(reply.request, reach)):
        return call.given(team=team)
    if missing == "id":
        number = pattern(r"(?:(?:decision|number|id) )*#?([1-9]\d{0,17})").fullmatch(word)
        id_ = int(number[1]) if number else chosen(word, pending.get("options", ()), by_digit=False)
        return call.given(id=id_) if id_ else None
    if missing == "outcome" and (outcome := outcome_tags.outcome_of(word)):
        return call.given(outcome=outcome)
    if missing == "consent" and _YES.fullmatch(word):
        return replace(call, is_told=True)
    return None
