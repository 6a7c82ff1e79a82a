"""Parses a request to tag an outcome: which decision, which outcome, and any note."""

import re

from sync_hermes.surfaces.orchestrator.routing import instructions, phrasing, subjects
from sync_hermes.surfaces.orchestrator.routing.phrasing import pattern
from sync_hermes.surfaces.orchestrator.routing.routes import TAG, Args
from sync_hermes.surfaces.orchestrator.routing.skill_calls import SkillCall

_VERBS = (
    r"(?:(?:re-?)?tag|mark|label|rate|flag|record|log|set|update|change|note|put|save|chalk|enter"
    r"|register|file|score|grade|classify|close out|amend|assign|report(?= \w+ #?\d+ as)|reflect"
    r"|correct|switch|flip|write)"
)
# The verb needs an object, since "Mark thinks" and "record shows" are not instructions.
_ORDER = (
    rf"{_VERBS}(?: down| up)?(?=\W*$| (?:that )?(?:the )?(?:d[ei][cs]\w+n|dec\b|#|D?-?\d|id |item "
    r"|number |entry |no\.? ?\d)| (?:it|this|as|so|accordingly|the same)\b| that(?:\W*$| as| down"
    r"| it| one| outcome| in| against| on)| (?:that )?(?:the |an? |its "
    r"|my )?(?:['\"]?\w+['\"]? )?(?:outcome|result|verdict|record|entry|tag|status|rating)"
    r"| (?:an? )?\W?(?:good|bad|mixed|too early|positive|negative)\b"
    r"| (?:the|our|that)(?: [\w'-]+){1,8} (?:decision|call|choice)\b(?! #?\d)"
    r"| that (?:the|our) (?:decision|call|choice)| for the team)"
    r"|(?:give|add)(?= (?:it|decision #?\d+|#?\d+) an? | (?:an? |the )?(?:\w+ )?outcome\b.* to )"
    # The style of a form: "outcome for decision 10: mixed".
    r"|(?:outcome|result|verdict)(?: (?:for|of|on))?:? (?:d[ei][cs]\w+n |dec )?#?\d+"
    r"(?= ?(?::|=|-+>?|→)? ?(?:good|bad|mixed|too))|(?:outcome (?:update|report)"
    r"|tag outcome)(?=[.:])|(?:d[ei][cs]\w+n |dec )?#?\d+(?=(?: outcome ?[:=]?"
    r"| ?(?::|=|->|→)) ?(?:good|bad|mixed|too))"
)
_OUTCOMES = {
    "too_early": r"too?[ _-](?:early|soon)(?: (?:to|2) (?:tell|say|judge|call|know))?"
    r"|wait.and.see|jury(?: is|'s)? (?:still )?out|inconclusive|premature",
    "mixed": r"mixed|so-so|part(?:ial|ially|ly) success(?:ful)?|meh|some good,? some bad|a wash"
    r"|half (?:good|and half)|swings and roundabouts|hit and miss",
    "bad": r"bad(?:ly)?|poor(?:ly)?|fail(?:ed|ures?)?|mistake|disaster|backfired|flop(?:ped)?"
    r"|negative|unsuccessful|did(?:n'?t| not) (?:go well|(?:work|pan|pay)(?: out| off)?(?: well)?)"
    r"|thumbs down|train ?wreck|blew up|a (?:dud|bust|loss)|fiasco|wrong call|tanked|bombed",
    "good": r"good|great|success(?:ful)?|(?:went|gone|out|worked) (?:\w+ )?well|paid off|positive"
    r"|a win|right call|thumbs up|succeeded|excellent",
}
_OUTCOME = pattern("|".join(rf"\b(?P<{key}>{words})\b" for key, words in _OUTCOMES.items()))
_NUMBER = r"([1-9]\d{0,17})\b(?![.,/:-]\d|%| (?:day|week|month|year)s?\b)"
_ID = pattern(
    rf"\bd[ei][cs]\w{{1,4}}ns?(?: (?:with )?(?:id|number|no\.?))?[ :#(-]{{1,3}}{_NUMBER}"
    rf"|(?:\b(?:item|entry|number)|(?:^|\b{_VERBS} )(?:no\.?|dec))[ :#]{{1,3}}{_NUMBER}"
    r"(?=$|[.,:;?]| (?:as|to|was|is|has|went|\w+ed|outcome|down|total|good|bad|mixed|too)\b)"
    rf"|(?:^|\b{_VERBS} |\b(?:of|for|on|and|or) |\()(?:#|id |D-?){_NUMBER}"
    rf"|(?:^|\b(?:{_VERBS}|outcome(?: of| for| on)?) ){_NUMBER}(?=:| as\b| to\b| and\b|,| [=-]"
    r"| outcome| down| up\b| was| went| turned| (?:good|bad|mixed|too)\b(?! (?:decision|call|one)))"
)
_MORE_IDS = pattern(r"(?:,|,? and|,? or| ?&| to| through) #?(\d{1,18})\b")
_NOTE = pattern(
    r"[,;.]? \(?(?:because|(?:with (?:the |a |this )?|add (?:the |a )?)(?:note|comment)"
    r"(?: that| saying)?:?|(?:note|reason|comment):) "
)
_LABEL = pattern(r"(?:as )?\W?(?:good|bad|mixed|too early)\W*$")
_TEAM_ALONE = pattern(r"(?:(?:it's|this is|for|in|the) )*(?:team:? \S+|\S+ team)\W*")
_LONGEST_ORDER = 600
_FORMER = pattern(r"\b(?:from|instead of|rather than) (?:good|bad|mixed|too early)\b")
# Words after an outcome that make it unclear. "As good for falcon" may name a team or limit the
# praise, and "good work" is no verdict.
_QUALIFIED = pattern(
    r" (?:for|in) (?!the team|me\b|now\b|d[ei][cs]|#|\d|the (?:log|record|time|moment|end|system))"
    r"| (?!(?:for|in|outcomes?|results?|decision|call|one|bag|choice|bet|move|rating|verdict|tag"
    r"|and|as|since|with|after|on|against|to|overall|now|instead|then|too|so|tbh|yet|given|due"
    r"|\w+ly|bc|cos|at|under)\b)[a-z]"
)
_ALONE = pattern(r"\b(good|bad|mixed)(?=\W*$|[,.;]| instead)")
# Outside the instruction, these words mark a hope, a rumour, or the tag to be replaced.
_HEDGED = pattern(
    r"\b(?:if|whether|may(?:be)?|might|perhaps|probably|claims?|thinks?|hop\w+|far from|supposed"
    r"|meant|expect\w+|tagged|marked|rated|recorded|logged|labell?ed|listed)\b|^(?:good|great"
    r"|excellent)[,.!]"
)
_NEGATION = pattern(
    r"\b(?:not|no(?!\.? ?\d)|never|neither|hardly|or|except|but|isnt|wasnt)\b|n't\b"
)


def ids_in(text: str) -> list[int]:
    ids = []
    for found in _ID.finditer(text):
        ids.append(int(next(filter(None, found.groups()))))
        if more := _MORE_IDS.match(text, found.end()):
            ids.append(int(more[1]))
    return list(dict.fromkeys(ids))


def outcome_of(reply: str) -> str | None:
    found = _OUTCOME.fullmatch(reply)
    return found.lastgroup if found else None


def is_tagging(request: str) -> bool:
    text = phrasing.normalize(_NOTE.split(request)[0])
    return bool(instructions.find(_ORDER, text) and ids_in(text) and _OUTCOME.search(text))


def cut(request: str) -> tuple[str, str]:
    """Splits a request into the instruction and the note that follows it."""
    marked = _NOTE.search(request)
    said, note = (request[: marked.start()], request[marked.end() :]) if marked else (request, "")
    for stop in re.finditer(r"[,;:.] | [-–—] ", said[:_LONGEST_ORDER]):
        order = phrasing.normalize(said[: stop.start()])
        if is_tagging(order) and not _LABEL.match(said, stop.end()):
            aside = said[stop.end() :]
            if re.search(r"\w", phrasing.normalize(aside)) and not _TEAM_ALONE.fullmatch(aside):
                return said[: stop.start()], request[stop.end() :]
    return said, note


def parse(order: str, note: str) -> SkillCall:
    text, aside = phrasing.normalize(_FORMER.sub("", order)), phrasing.normalize(note)
    args: Args = {}
    if len(ids := ids_in(text)) == 1 and not (is_tagging(note) and ids_in(aside) != ids):
        args["id"] = ids[0]
    told = instructions.find(_ORDER, text)
    # An outcome in the instruction itself takes precedence over one in the background.
    verdict = told.words if told and _OUTCOME.search(told.words) else text
    if outcome := _outcome(verdict, aside):
        args["outcome"] = outcome
    if note := note.strip(" \"'“”"):
        args["note"] = note
    said = _OUTCOME.search(verdict)
    is_told = (
        told is not None
        and told.is_firm
        and not instructions.retracts(aside)
        and not (verdict == text and _HEDGED.search(text))
        and not (said and _QUALIFIED.match(verdict, said.end()))
    )
    return SkillCall(TAG, args, is_told=is_told, search=_search(text))


def _outcome(order: str, aside: str) -> str | None:
    said = {found.lastgroup for found in _OUTCOME.finditer(order)}
    if said != {"mixed"}:  # The note on a mixed outcome may well say "good" or "bad".
        said |= {word.lower() for word in _ALONE.findall(aside)}
    is_negated = _NEGATION.search(_OUTCOME.sub("", order))
    return said.pop() if len(said) == 1 and not is_negated else None


def _search(order: str) -> str:
    described = pattern(r"\b(?:as|was|went|turned|has|is)\b").split(_OUTCOME.split(order)[0])[0]
    described = pattern(rf"^{_VERBS} (?:that |the outcome (?:of|for) )?").sub(
        "", phrasing.without_preamble(described)
    )
    return "" if ids_in(order) else subjects.search_of(described) or described.strip(" ,.")
