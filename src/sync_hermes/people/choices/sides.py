"""Groups a question's options into sides, and recognises yes, no and abstention in them."""

import re
from collections.abc import Collection
from enum import IntEnum

from sync_hermes.core.text import fold

# These are abstentions beside two other sides, but a real side beside only one, as in Buy or Skip.
_MAY_BE_A_SIDE = {"pass", "skip", "skipped", "neither", "neutral", "blank", "blanc", "略過"}
_USUAL_TOPS = (5, 7, 10)

_POINT = re.compile(r"(\d\d?)(?: ?(?:/|of|out of) ?(\d\d?)| stars?)?")
_RANGE = re.compile(r"\b([01])\b\D{0,40}?(?:-|–|\bto\b|,) ?(\d\d?)\b|\bout of (\d\d?)\b")
_RATES = re.compile(r"\b(rate|rating|scale|score|stars|agree|satisfied|likely|happy|confident)\b")
# Matches a statement, or a question that is answered with yes, no or a degree.
_IS_CLAIM = re.compile(
    r"^(\S+ ){3}[^?]+$|^(should|do|does|is|are|would|will|how \w+ (is|are|do|was))\b"
)
_COUNTS = re.compile(
    r"\b(how (many|long|old|often)|number of|size|rank)\b|^(which|when)\b|"
    r"^what (day|time|floor)\b|\b(in|per) (hour|day|week|month|year)s\b|\bper (day|week|month)\b"
)

# "Slightly" is stripped only beside agree or disagree: "slightly satisfied" is often a low grade.
_DEGREE = re.compile(
    r"\b(strongly|somewhat|mostly|completely|totally|fully|very|extremely|highly|moderately|"
    r"mildly|rather|fairly|quite|definitely|probably|absolutely|tend to|slightly(?= (dis)?agree)|"
    r"(?<=agree )slightly|muy|totalmente|algo|tout à fait|du tout|plutôt|voll und ganz|voll|eher|"
    r"überhaupt|parcialmente)\b"
)
_NUMBER_BESIDE = re.compile(r"^\d+ ?[-–=.:)]? ?| ?\(\d+\)$")
_MIDDLE = re.compile(r"\bneither (\w+) n?or (\w+)$")


class Reply(IntEnum):
    ASSENT = 0
    DISSENT = 1
    PASS = 2


_WORDS = {
    Reply.ASSENT: "agree, yes, for, approve, accept, support, in favor, in favour, satisfied, "
    "likely, de acuerdo, d'accord, stimme zu, concordo",
    Reply.DISSENT: "disagree, no, against, reject, decline, oppose, disapprove, dissatisfied, "
    "unsatisfied, unlikely, en desacuerdo, pas d'accord, stimme nicht zu, discordo",
    Reply.PASS: "pass, abstain, abstained, abstention, skip, skipped, unsure, not sure, undecided, "
    "pass/unsure, don't know, i don't know, no opinion, no preference, no answer, n/a, "
    "neutral, neither, enthaltung, weiß nicht, abstención, abstenção, astensione, astenuto, "
    "onthouding, blank, blanc, no sé, não sei, je ne sais pas, 棄權, 弃权, 略過, 棄権",
}
_REPLIES = {fold(word): reply for reply, words in _WORDS.items() for word in words.split(", ")}


def sides_of(
    options: Collection[str], question: str = "", are_all: bool = True
) -> dict[str, str | None]:
    """Maps each option to a key that all options on its side share, or to None if it abstains.

    Pass `are_all=False` if `options` has only those that someone chose.
    """
    sides: dict[str, str | None] = {
        option: None if reply_of(option) is Reply.PASS else plain_form(option) for option in options
    }
    answers = [option for option, side in sides.items() if side]
    if on_scale := _on_a_scale(answers, fold(question), are_all):
        return sides | on_scale
    others = {sides[option] for option in answers}
    # Agree and Disagree imply each other, even if nobody chose one of them.
    is_lone = len(others) == 1 and not others & {"agree", "disagree"}
    for option in options:
        form = plain_form(option)
        if form in _MAY_BE_A_SIDE and (is_lone or (form == "pass" and "fail" in others)):
            sides[option] = form
    return sides


def is_plain_reply(option: str, options: Collection[str]) -> bool:
    """Whether the option is a yes, a no or an abstention, and so says nothing about the topic."""
    reply = reply_of(option)
    return not sides_of([*options, option])[option] if reply is Reply.PASS else reply is not None


def plain_form(option: str) -> str:
    """Strips a reply's degree and number: "5 - Strongly agree" is `agree`. Folds other text."""
    text = fold(option).replace("’", "'").replace(" / ", "/").rstrip(".")
    bare = " ".join(_DEGREE.sub("", _NUMBER_BESIDE.sub("", text).strip("()")).split())
    return bare if bare in _REPLIES else text


def reply_of(option: str) -> Reply | None:
    """Classifies an option by its words alone. `sides_of` also uses the other options."""
    form = plain_form(option)
    middle = _MIDDLE.search(form)
    if middle and all(pole in _REPLIES for pole in middle.groups()):
        return Reply.PASS
    return _REPLIES.get(form)


def _on_a_scale(options: list[str], question: str, are_all: bool) -> dict[str, str | None]:
    """Maps ratings to high, low or None for the midpoint. Empty if the options are not ratings."""
    matches = [match for option in options if (match := _POINT.fullmatch(fold(option)))]
    if not options or len(matches) < len(options) or _COUNTS.search(question):
        return {}
    points = [int(match[1]) for match in matches]
    low, high = min(1, *points), max(points)
    if said := next((match[2] for match in matches if match[2]), None):
        top = int(said)
    elif are_all:
        top = high if set(points) == set(range(low, high + 1)) else 0
    elif named := _RANGE.search(question):
        low, top = int(named[1] or low), int(named[2] or named[3])
    elif _RATES.search(question) or (high > 3 and _IS_CLAIM.search(question)):
        top = next((usual for usual in _USUAL_TOPS if usual >= high), 0)
    else:
        return {}
    if not max(high, 4) <= top <= _USUAL_TOPS[-1]:
        return {}
    middle = (low + top) / 2
    return {
        option: None if point == middle else "high" if point > middle else "low"
        for option, point in zip(options, points, strict=True)
    }
