"""Extracts the arguments of the read-only skills from a request, except for the team."""

from sync_hermes.api.team_views import MOST_LISTED
from sync_hermes.surfaces.orchestrator.routing import (
    names,
    outcome_tags,
    phrasing,
    routes,
    subjects,
)
from sync_hermes.surfaces.orchestrator.routing.periods import NUMBER, Period, number, period_in
from sync_hermes.surfaces.orchestrator.routing.phrasing import pattern
from sync_hermes.surfaces.orchestrator.routing.routes import Args, Reach, Routed

_LIMIT = pattern(
    rf"\b(?:top|first|last|latest|suggest|name|list|the|me) ({NUMBER})\b"
    r"(?! (?:day|week|month|quarter|year|side|camp|of|who))(?=\W*$| (?:\w+ ){0,2}(?:most|biggest"
    r"|decisions|people|pairs|voices|splits|fault|colleagues|teammates|topics|issues|questions))"
)
_CATEGORY = pattern(
    r"\bcategory(?: of|:)? [\"']?(?!of\b)([\w-]{1,99})|\bthe [\"']?([\w-]{1,99})[\"']? category"
)
_DUE = pattern(
    r"\b(?:over)?due\b(?: for)?(?: an?)?(?: outcome| review)?|\b(?:need\w*|waiting for|awaiting"
    r"|ready for) (?:an? |to be )?(?:outcome|review\w*|follow-up|tag\w*)(?: tag| review)?"
)
_OUTCOMES = {
    "none": r"untagged|(?:no|without(?: an)?|missing(?: an)?) outcomes?|n[o']t (?:\w+ ){0,2}tagged",
    "too_early": r"too[ _]early(?: to tell)?",
    "mixed": r"mixed",
    "bad": r"bad(?:ly)?|poorly|failed|backfired|regret|went wrong|did(?:n't| not) work(?: out)?",
    "good": r"good|(?:went|out|worked) well|successful|succeeded|paid off",
}
_SEVERAL = pattern(r"\b(?:decisions|calls|choices|ones|anything|what went)\b")
_PARTICIPANT = pattern(
    r"\b(?:(?:was|were|has|did|where|that|which|decisions) ([\w.-]{1,99}) (?:was |been )?"
    r"(?:involved(?: in)?|part of|t(?:ake|ook) part(?: in)?|participated?(?: in)?)"
    r"|(?:involving|made by|with participant|(?:what|did|has)(?= \w+ decide))"
    r" ((?-i:[A-Z])[\w-]{0,99}|me))"
)


def read(skill: str, request: str, reach: Reach) -> Routed:
    text = phrasing.normalize(request)
    if skill == routes.HISTORY:
        return _history(text, reach)
    if skill in routes.VIEWS:
        return _view(skill, text, reach)
    args: Args = {}
    if skill != routes.RELEVANT_VOICES:
        args["person"] = names.other_person(request, reach.person)
    if skill == routes.PROFILE:
        args["situation"] = subjects.decision_at_hand(text)
    elif skill != routes.LIFT:
        args |= {"question": subjects.decision_at_hand(text), "limit": _limit(text)}
    if skill == routes.TRUST and (category := _category(text)):
        args |= {"category": category, "question": ""}
    period = period_in(text, reach.today) if skill == routes.LIFT else None
    remark = f'This covers all choices, not only "{period.phrase}".' if period else ""
    return Routed(skill, _given(args), remark)


def _view(skill: str, text: str, reach: Reach) -> Routed:
    asked = " ".join(phrasing.asking_sentences(text))
    period, category = period_in(asked, reach.today), _category(text)
    quarter = period.quarter if period and not category else None
    left_out = [period.phrase] if period and not quarter else []
    rest = _without(period, asked)
    topic = pattern(r"\b(?:about|on|regarding|over|around|when it comes to) .+").search(rest)
    if not category and topic and (subject := subjects.subject_of(topic[0])):
        left_out.append(subject)
    remark = (
        f'This is not narrowed to "{" or ".join(left_out)}": a view takes either one whole quarter '
        '("in 2025-Q3") or one category ("in category hiring").'
    )
    args = {"category": category, "quarter": quarter, "limit": _limit(text)}
    return Routed(skill, _given(args), remark if left_out else "")


def _history(text: str, reach: Reach) -> Routed:
    if ids := outcome_tags.ids_in(text):
        remark = f"This is decision {ids[0]} only: ask for each by itself." if ids[1:] else ""
        return Routed(routes.HISTORY, {"id": ids[0]}, remark)
    period = period_in(" ".join(phrasing.asking_sentences(text)), reach.today)
    text = _without(period, text)
    args: Args = {"limit": _limit(text), "category": _category(text)}
    remark = ""
    if period:
        args |= {"since": period.since, "until": period.until}
        args |= {key: args[key] and args[key].isoformat() for key in ("since", "until")}
        if not (period.since or period.until):
            remark = f'"{period.phrase}" is no date, so this covers all dates.'
    if who := _PARTICIPANT.search(text):
        name = reach.person if (who[1] or who[2]).lower() in ("i", "me") else who[1] or who[2]
        if names.is_name(name):
            args["participant"], text = name, text.replace(who[0], "what")
    if _DUE.search(text) and _SEVERAL.search(text):
        args["due"], text = True, _DUE.sub("", text)
    elif _SEVERAL.search(text):
        forms = {key: pattern(rf"(?:\b|(?=n't))(?:{words})\b") for key, words in _OUTCOMES.items()}
        said = [key for key, form in forms.items() if form.search(text)]
        if len(said) == 1:
            args["outcome"], text = said[0], forms[said[0]].sub("", text)
    args["search"] = subjects.search_of(_CATEGORY.sub("", text))
    return Routed(routes.HISTORY, _given(args), remark)


def _limit(text: str) -> int | None:
    found = _LIMIT.search(text)
    return min(number(found[1]), MOST_LISTED) if found else None


def _category(text: str) -> str | None:
    found = _CATEGORY.search(text)
    return found[1] or found[2] if found else None


def _without(period: Period | None, text: str) -> str:
    return " ".join(text.replace(period.phrase, "").split()) if period else text


def _given(args: Args) -> Args:
    return {name: value for name, value in args.items() if value}
