"""Extracts a request's topic, such as "pricing" in "what did we decide about pricing?"."""

import re

from sync_hermes.surfaces.orchestrator.routing import phrasing
from sync_hermes.surfaces.orchestrator.routing.phrasing import pattern

_QUOTED = re.compile(r"[\"“]([^\"“”]{3,})[\"”]|(?<!\w)'([^']{3,})'(?!\w)")
_TEAM = pattern(r"(?:^|\b(?:in|on|of|for|from|within|across) )(?:the|my|our) team\b(?!'s)[,:]?")
_INTRODUCERS = tuple(
    pattern(rf"{source} (.+)")
    for source in (
        r"\w:",
        r"\b(?:about|regarding|concerning|re|relat(?:ed|ing) to|involving|mentioning)",
        r"\b(?:on(?! my behalf| leave| holiday| vacation)|whether(?: to)?|before|around)",
        r"\b(?:delegate|hand (?:off|over)|offload|entrust|approach|deciding|considering|weighing)",
        r"\b(?:for|with|over)",
    )
)
_DECIDED = pattern(
    r"\b(?:did|have|had) (?:we|the team) (?:ever |already |end up )?(?:decided? |agreed? )?(.+)"
)
_TAIL = pattern(
    r",? (?:and|along with) (?:how|why|when|what|who|my outcomes)\b.*|, (?:who|so|which)\b.*"
    r"|(?: (?:to|for me|before|already|turn out|work out|go|so far|recently|lately))+$"
)
_EMPTY = pattern(
    r"(?:\b(?:this|that|it|these|them|me|my|myself|I|we|us|our|the|a|an|one|some\w*|any\w*|here|of"
    r"|decisions?|decided?|make|made|agreed?|questions?|matter|issue|topic|things?|team|on|in|to"
    r"|outcomes?|log(?:ged)?|record(?:ed)?|meeting|profile|is|are|were|now|at|upcoming|take|taken"
    r"|about|what|which|them"
    r")\b|\W)*"
)


def subject_of(text: str) -> str:
    """Returns a normalized text's topic, or "" if it has none: "who should weigh in on this?"."""
    if quoted := _QUOTED.search(text):
        return quoted[1] or quoted[2]
    asked = [" ".join(_TEAM.sub("", one).split()) for one in phrasing.asking_sentences(text)]
    found = (introducer.search(one) for one in asked for introducer in _INTRODUCERS)
    return next(filter(None, (_trimmed(one[1]) for one in found if one)), "")


def decision_at_hand(text: str) -> str:
    """Returns the request's topic, or else the background that it gives."""
    asked = phrasing.asking_sentences(text)
    background = [
        one for one in phrasing.sentences(text) if phrasing.without_preamble(one) not in asked
    ]
    before = pattern(r"(.{12,}?)(?:,| -| —| and| so) .{0,40}\b(?:who|which)").match(text)
    return subject_of(text) or " ".join(background) or (before[1] if before else "")


def search_of(text: str) -> str:
    """Words to look for in the decision log."""
    if subject := subject_of(text):
        return subject
    if named := pattern(r"\b(?:the|our|that) ((?:[\w-]+ ){1,4}?)(?:decision|call)\b").search(text):
        return _trimmed(named[1])
    decided = _DECIDED.search(text)
    kind = pattern(r"\b(?:which|what) (\w+) (?:did|have)\b|^(\w+) decisions\W*$").search(text)
    noun = _trimmed(kind[1] or kind[2]) if kind else ""
    noun = pattern(r"^(?:recent|past|latest|last|list|show|all|good|bad|mixed)$").sub("", noun)
    return noun or (_trimmed(decided[1]) if decided else "")


def _trimmed(subject: str) -> str:
    subject = _TAIL.sub("", subject.strip(" ?.!,;:")).strip(" ?.!,;:")
    return "" if _EMPTY.fullmatch(subject) else subject
