"""The teams and people that a request names."""

import re
from collections.abc import Iterator, Sequence

from sync_hermes.core.text import fold
from sync_hermes.surfaces.orchestrator.routing.phrasing import pattern

_NOT_NAMES = pattern(
    r"a|an|the|this|that|these|those|my|our|your|their|his|her|its|i|me|we|us|you|it|he|she|they"
    r"|them|him|who\w*|what|which|where|when|how|why|and|or|but|is|are|was|has|have|do|does|did|to"
    r"|in|on|of|for|with|at|as|by|about|so|if|can|should|here|there|let|please|pls|not|now|last"
    r"|whole|entire|same|wider|broader|full|own|current|new|other|right|small|big|core|each|any|all"
    r"|both|one|some\w*|any\w+|every\w*|nobody|people|user|agent|assistant|model|sync|person|human"
    r"|principal|team|group|today|yesterday|week|month|year|quarter|q\d|\w+day|\w*self|members?"
    r"|mates?|decisions?|meetings?|alignment|voices?|fault\w*|dynamics|discussions?|history"
    r"|building|votes?|splits?|leads?|size|structure|culture|morale|profiles?|choices?|agree\w*"
    r"|disagree\w*|influence|consensus|calls?|offsite|retro|standup|events?|budget|health|level"
    r"|views?|overview|context|data|situation|use|tailoring|debates?|conflicts?|general|particular"
    r"|practice|advance|full|total|short|detail|brief|common|charge|order|mind|place|question"
    r"|future|fact|terms|turn|step|line|touch|numbers|leave|earth|average|balance"
    r"|\w+ing(?<!marketing)(?<!engineering)|\d+|link|reference|later|posterity|ingestion|capture"
    r"|january|february|march|april|may|june|july|august|\w+ember|october"
)
_HANDLE = r"(?!https?:)[^\W_](?:[\w.-]{0,98}\w)?"
_SCOPE = r"(?:in|within|inside|for|of|on|across|from|to|under|does|did|is|has|are|show|get)"
_FIRST = pattern(r"(?:for|in) team (?:\"([^\"/]{1,200})\"|([^\s:,/]{1,200}))[:,] *")
_NAMED = tuple(
    pattern(source)
    for source in (
        rf"(?:\b{_SCOPE} )?(?:the )?\bteam(?: called| named| id| ?[:=]) ?[\"'`]?({_HANDLE})",
        rf"(?:\b{_SCOPE} )?(?:the )?\bteam [\"'`“]([^\"'`”/]{{1,100}})[\"'`”]",
        rf"(?:^|\b{_SCOPE} |[,(] ?)team ({_HANDLE})",
        rf"(?<!the )(?<!our )(?<!my )\bteam ((?-i:[A-Z])[\w-]{{1,99}}|{_HANDLE}(?=[?.!]?$))",
        rf"(?:^|\b{_SCOPE} )(?:the |our |my )?[\"'`“]?({_HANDLE})[\"'`”]? (?:team|squad)\b",
        rf"(?:(?<=\bwho )|(?<=\banyone ))(?:in|from|within) ({_HANDLE})",
    )
)
_SUBJECT_BEGINS = pattern(r"\b(?:about|regarding|concerning|whether|weigh in|decided? (?=on ))")
_ANY_TEAM = pattern(rf"\b(?:the|our|my) ({_HANDLE}) team\b")
_PLACE = pattern(rf"(?<!weigh )(?<!loop )\b(?:in|within) ({_HANDLE})(?=[?.,:!]|$)")
_RECIPIENT = pattern(r"\b(?:for|under) ((?-i:[a-z])[\w-]{1,99})(?=[?.,:!]|$| http)")
# After a team's name, these show that it does not start a topic, as "data" does in "data
# retention".
_AFTER_TEAM = (
    r"(?:$|[?.,:;!)]|'s\b| [-–—] | (?:who\w*|what\w*|wh?ere|which|when|why|how|is|are|was|were|has"
    r"|have|had|do|does|did|can|could|would|will|should|about|on|in|for|to|at|as|from|and|or|that"
    r"|with|so|\w+ed|chose|went|made|took|last|this|next|since|most|re|any\w*|pls|please|q\d|https?"
    r"|tends?|agreed?s?|decided?s?|splits?|disagrees?|fault\w*|al+ig\w+|voice|pairs|camps)\b)"
)
_BEFORE_TEAM = pattern(
    r"(?:^|[.,:;?!(\[–—-] ?|\b(?:(?<!weigh )in|within|inside|for|across|from|under|at|is|did|does"
    r"|has|why|how|when|what|whether|where|that|date|(?:members?|rest|lead|head|one|two|all) of"
    r"|takes? over|review\w*|join\w*|leads?|runs|manag\w+|(?:who|whos|\w+one|\w+body|people"
    r"|colleagues|pairs) on) )$"
)
# Nouns that mark the word before them as a team: "the growth leads", "today's finance sync".
_OF_TEAM = pattern(
    r"'s |(?: \w+ly)? (?:stand-?up|retro\w*|huddle|sync|meeting|planning|weekly|call|session"
    r"|kick-?off|offsite|workshop|check-in|close-out|all-hands|members?|folks?|people|ppl|person"
    r"|colleagues?|teammates?|crew|guys|staff|leads?|manager|head|director|department|side"
    r"|dec[is]+\w{0,2}ns?|log|records?|transcript|notes|minutes)\b"
)
_IN_SUBJECT = pattern(r"\b(?:about|regarding|re|new) (?:the |our )?$")
_TOPIC = pattern(r"\b(?:about|abt|on|regarding|re|with|of|to|the|a|an|our|my|for|need\w*)\b")
_PEOPLE = tuple(
    pattern(source)
    for source in (
        rf"\b({_HANDLE})'s (?:\w+[ -]){{0,2}}(?:profile|lift|style|values|signals|agent|choices"
        r"|priorities|delegat|predictions|reasoning|votes|tendenc)",
        rf"\b(?:profile|lift|style|signals) (?:of|for) (?:user )?@?({_HANDLE})(?=[?.,!]|$| in )",
        rf"\b(?:does|would|should|can|could|how) (?:my )?({_HANDLE})(?: (?-i:[A-Z])\w+)? "
        r"(?:usually |typically )?(?:tend|decide|make|value|care|think|weigh|approach|reason|trust"
        r"|delegate|prioriti)",
        r"\b(?:predicts?|decision.maker is|^is|profile) ((?-i:[A-Z][a-z]+))\b",
        rf"(?<!\w)@({_HANDLE})",
    )
)
_INTRODUCED = pattern(r"\b(?:my user|on behalf of|acting for|assisting)[, (]+((?-i:[A-Z])\w+)")


def for_team(team: str, request: str) -> str:
    """Prefixes the request with its team, in a form that `teams_in` always recognizes."""
    name = f'"{team}"' if re.search(r"[\s:,]", team) else team
    return f"For team {name}: {request}"


def teams_in(request: str, own: Sequence[str]) -> tuple[list[str], str]:
    """Returns the teams that the request is about, and the request without their names."""
    spelling = {fold(team): team for team in own}
    if (first := _FIRST.match(request)) and (name := first[1] or first[2]).strip(". "):
        return [spelling.get(fold(name), name)], request[first.end() :]
    found = []
    for team in sorted(own, key=len, reverse=True):
        request, times = _own_team(team).subn(_unnamed, request)
        found += [team] * bool(times)
    for form in _NAMED:
        if named := next(_others(form, request), None):
            found.append(spelling.get(fold(named[1]), named[1]))
            request = request[: named.start()] + _unnamed(named) + request[named.end() :]
    if not found:
        for team in sorted(own, key=len, reverse=True):
            if mention := _mention(team, request):
                found.append(team)
                request = f"{request[: mention.start()]}the team{request[mention.end() :]}"
    return list(dict.fromkeys(found)), request


def possible_team(request: str, is_write: bool = False) -> str | None:
    """Returns a name that `teams_in` did not take, but that may still be a team's."""
    forms = (_ANY_TEAM, _PLACE, _RECIPIENT) if is_write else (_ANY_TEAM, _PLACE)
    return next((name for form in forms for name in form.findall(request) if is_name(name)), None)


def other_person(request: str, caller: str) -> str | None:
    own = {fold(caller), *re.split(r"[\W_]", fold(caller))}
    own.update(map(fold, _INTRODUCED.findall(request)))
    named: Iterator[str] = (name for form in _PEOPLE for name in form.findall(request))
    return next((name for name in named if is_name(name) and fold(name) not in own), None)


def is_name(word: str) -> bool:
    return bool(re.search(r"\w", word)) and not _NOT_NAMES.fullmatch(word)


def _spelled(team: str) -> str:
    return "[\"'`]?" + "[ _-]".join(map(re.escape, re.split(r"[ _-]", team))) + "(?:[\"'`](?!s))?"


def _own_team(team: str) -> re.Pattern[str]:
    name = _spelled(team)
    return pattern(
        rf"(?<![\w-])(?:the |our |my )?(?:team:? {name}|{name} (?:team|squad|group))(?![\w-])"
    )


def _mention(team: str, request: str) -> re.Match[str] | None:
    """Finds the name used as a team: `design` in "for design", not in "about the new design"."""
    is_word = team.isalpha()
    for found in pattern(rf"(?<![\w/.-])[#@]?{_spelled(team)}(?![\w-])").finditer(request):
        before, after = request[: found.start()], request[found.end() :]
        is_placed = _BEFORE_TEAM.search(before) or not _TOPIC.search(before)
        if (
            not is_word
            or (is_placed and pattern(_AFTER_TEAM).match(after))
            or pattern(r"\b(?:who|\w+one|\w+body) (?:in|on|from) $").search(before)
            or (_OF_TEAM.match(after) and not _IN_SUBJECT.search(before))
        ):
            return found
    return None


def _others(form: re.Pattern[str], request: str) -> Iterator[re.Match[str]]:
    subject = _SUBJECT_BEGINS.search(request)
    for named in form.finditer(request):
        in_subject = subject and subject.start() < named.start()
        may_be_subject = named[0].lower().endswith(("team", "squad"))
        is_scope = named[0].lower().startswith(("in ", "within "))
        if is_name(named[1]) and not (in_subject and may_be_subject and not is_scope):
            yield named


def _unnamed(named: re.Match[str]) -> str:
    before = pattern(rf"{_SCOPE} |[,(] ?").match(named[0])
    return f"{before[0] if before else ''}the team"
