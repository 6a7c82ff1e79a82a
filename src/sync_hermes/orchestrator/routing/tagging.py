"""Which decision a request tags, and as what."""

import re

from sync_hermes.orchestrator.routing import instructions, subjects, wording
from sync_hermes.orchestrator.routing.drafts import Draft
from sync_hermes.orchestrator.routing.routes import TAG, Args
from sync_hermes.orchestrator.routing.wording import pattern

_VERBS = r"(?:(?:re-?)?tag|mark|label|rate|flag|record|log|set|update|change|note|put|save)"
# With its object, since "Mark thinks" and "record shows" order nothing.
_ORDER = (
    rf"{_VERBS}(?=\W*$| (?:that )?(?:the )?(?:d[ei][cs]\w+n|#|D?-?\d|id )| (?:it|this|as)\b"
    r"| that(?:\W*$| as| outcome)| (?:that )?(?:the |an? )?(?:['\"]?\w+['\"]? )?(?:outcome|result)"
    r"| (?:the|our|that)(?: [\w'-]+){1,8} (?:decision|call|choice)\b(?! #?\d)"
    r"| that (?:the|our) (?:decision|call|choice)| for the team)"
)
_OUTCOMES = {
    "too_early": r"too[ _-](?:early|soon)(?: to (?:tell|say|judge))?",
    "mixed": r"mixed|so-so|partial success",
    "bad": r"bad(?:ly)?|poor(?:ly)?|fail(?:ed|ure)|mistake|disaster|backfired|flop(?:ped)?"
    r"|negative|unsuccessful|did(?:n't| not) work(?: out)?",
    "good": r"good|great|success(?:ful)?|(?:went|out|worked) (?:\w+ )?well|paid off|positive"
    r"|a win|right call",
}
_OUTCOME = pattern("|".join(rf"\b(?P<{key}>{words})\b" for key, words in _OUTCOMES.items()))
_NUMBER = r"([1-9]\d{0,17})\b(?![.,/:-]\d|%| (?:day|week|month|year)s?\b)"
_ID = pattern(
    rf"\bd[ei][cs]\w{{1,4}}ns?(?: (?:with )?(?:id|number|no\.?))?[ :#(-]{{1,3}}{_NUMBER}"
    rf"|(?:^|\b{_VERBS} |\b(?:of|for|on|and|or) |\()(?:#|id |D-?){_NUMBER}"
    rf"|(?:^|\b(?:{_VERBS}|outcome (?:of|for|on)) ){_NUMBER}(?=:| as\b| to\b| and\b|,"
    r"| (?:good|bad|mixed|too)\b(?! (?:decision|call|one)))"
)
_MORE_IDS = pattern(r"(?:,|,? and|,? or| ?&| to| through) #?(\d{1,18})\b")
_NOTE = pattern(
    r"[,;.]? \(?(?:because|(?:with (?:the |a |this )?|add (?:the |a )?)(?:note|comment)"
    r"(?: that| saying)?:?|(?:note|reason|comment):) "
)
_TEAM_ALONE = pattern(r"(?:(?:it's|this is|for|in|the) )*(?:team:? \S+|\S+ team)\W*")
_LONGEST_ORDER = 600
_FORMER = pattern(r"\b(?:from|instead of|rather than) (?:good|bad|mixed|too early)\b")
# "As good for falcon" may name a team, or limit the praise.
_QUALIFIED = pattern(r" (?:for|in) (?!the team|me\b|now\b|d[ei][cs]|#|\d|the (?:log|record))")
_ALONE = pattern(r"\b(good|bad|mixed)(?=\W*$|[,.;]| instead)")
_NEGATION = pattern(r"\b(?:not|no|never|neither|hardly|or|except|but|isnt|wasnt)\b|n't\b")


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
    text = wording.plain(_NOTE.split(request)[0])
    return bool(instructions.instructs(_ORDER, text) and ids_in(text) and _OUTCOME.search(text))


def cut(request: str) -> tuple[str, str]:
    """The instruction, and the note that follows it."""
    marked = _NOTE.search(request)
    said, note = (request[: marked.start()], request[marked.end() :]) if marked else (request, "")
    for stop in re.finditer(r"[,;:.] | [-–—] ", said[:_LONGEST_ORDER]):
        order = wording.plain(said[: stop.start()])
        if _OUTCOME.search(order) and ids_in(order) and instructions.instructs(_ORDER, order):
            aside = said[stop.end() :]
            if re.search(r"\w", wording.plain(aside)) and not _TEAM_ALONE.fullmatch(aside):
                return said[: stop.start()], request[stop.end() :]
    return said, note


def draft(order: str, note: str) -> Draft:
    text, aside = wording.plain(_FORMER.sub("", order)), wording.plain(note)
    args: Args = {}
    if len(ids := ids_in(text)) == 1 and not (is_tagging(note) and ids_in(aside) != ids):
        args["id"] = ids[0]
    if outcome := _outcome(text, aside):
        args["outcome"] = outcome
    if note := note.strip(" \"'“”"):
        args["note"] = note
    said = _OUTCOME.search(text)
    is_told = (
        instructions.instructs(_ORDER, text)
        and not instructions.is_doubtful(text)
        and not instructions.takes_back(aside)
        and not (said and _QUALIFIED.match(text, said.end()))
    )
    return Draft(TAG, args, is_told=is_told, search=_search(text))


def _outcome(order: str, aside: str) -> str | None:
    said = {found.lastgroup for found in _OUTCOME.finditer(order)}
    if said != {"mixed"}:  # Its reasons name the good and the bad.
        said |= {word.lower() for word in _ALONE.findall(aside)}
    return said.pop() if len(said) == 1 and not _NEGATION.search(_OUTCOME.sub("", order)) else None


def _search(order: str) -> str:
    described = pattern(r"\b(?:as|was|went|turned|has|is)\b").split(_OUTCOME.split(order)[0])[0]
    described = pattern(rf"^{_VERBS} (?:that |the outcome (?:of|for) )?").sub(
        "", wording.direct(described)
    )
    return "" if ids_in(order) else subjects.search_of(described) or described.strip(" ,.")
