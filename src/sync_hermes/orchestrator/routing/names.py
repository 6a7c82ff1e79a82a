"""The teams and people that a request names."""

import re
from collections.abc import Iterator, Sequence

from sync_hermes.core.text import fold
from sync_hermes.orchestrator.routing.wording import pattern

_NOT_NAMES = pattern(
    r"a|an|the|this|that|these|those|my|our|your|their|his|her|its|i|me|we|us|you|it|he|she|they"
    r"|them|him|who\w*|what|which|where|when|how|why|and|or|but|is|are|was|has|have|do|does|did|to"
    r"|in|on|of|for|with|at|as|by|about|so|if|can|should|here|there|let|please|pls|not|now|last"
    r"|whole|entire|same|wider|broader|full|own|current|new|other|right|small|big|core|each|any"
    r"|all|both|one|some\w*|any\w+|every\w*|nobody|people|user|agent|assistant|model|sync|person"
    r"|human|principal|team|group|today|yesterday|week|month|year|quarter|q\d|\w+day|\w*self"
    r"|members?|mates?|decisions?|meetings?|alignment|voices?|fault\w*|dynamics|discussions?"
    r"|history|building|votes?|splits?|leads?|size|structure|culture|morale|profiles?|choices?"
    r"|agree\w*|disagree\w*|influence|consensus|calls?|offsite|retro|standup|events?|budget"
    r"|health|level|views?|overview|context|data|situation|use|tailoring|debates?|conflicts?"
)
_HANDLE = r"[^\W_](?:[\w.-]{0,98}\w)?"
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
    )
)
_SUBJECT_BEGINS = pattern(r"\b(?:about|regarding|concerning|whether|weigh in|decided? (?=on ))")
_ANY_TEAM = pattern(rf"\b(?:the|our|my) ({_HANDLE}) team\b")
_PEOPLE = tuple(
    pattern(source)
    for source in (
        rf"\b({_HANDLE})'s (?:\w+[ -]){{0,2}}(?:profile|lift|style|values|signals|agent|choices"
        r"|priorities|delegat|predictions|reasoning|votes|tendenc)",
        rf"\b(?:profile|lift|style|signals) (?:of|for) (?:user )?@?({_HANDLE})(?=[?.,!]|$| in )",
        rf"\b(?:does|would|should|can|could|how) (?:my )?({_HANDLE})(?: (?-i:[A-Z])\w+)? "
        r"(?:usually |typically )?(?:tend|decide|make|value|care|think|weigh|approach|reason"
        r"|trust|delegate|prioriti)",
        r"\b(?:predicts?|decision.maker is|^is|profile) ((?-i:[A-Z][a-z]+))\b",
        rf"(?<!\w)@({_HANDLE})",
    )
)
_INTRODUCED = pattern(r"\b(?:my user|on behalf of|acting for|assisting)[, (]+((?-i:[A-Z])\w+)")


def for_team(team: str, request: str) -> str:
    """The request, in a form that leaves no doubt about its team."""
    name = f'"{team}"' if re.search(r"[\s:,]", team) else team
    return f"For team {name}: {request}"


def teams_in(request: str, own: Sequence[str]) -> tuple[list[str], str]:
    """The teams that it is asked of, and the request without their names."""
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
    return list(dict.fromkeys(found)), request


def team_in_subject(request: str) -> str | None:
    """A team that `teams_in` left, as part of what the request is about."""
    return next((name for name in _ANY_TEAM.findall(request) if is_name(name)), None)


def other_person(request: str, caller: str) -> str | None:
    own = {fold(caller), *re.split(r"[\W_]", fold(caller))}
    own.update(map(fold, _INTRODUCED.findall(request)))
    named: Iterator[str] = (name for form in _PEOPLE for name in form.findall(request))
    return next((name for name in named if is_name(name) and fold(name) not in own), None)


def is_name(word: str) -> bool:
    return bool(re.search(r"\w", word)) and not _NOT_NAMES.fullmatch(word)


def _own_team(team: str) -> re.Pattern[str]:
    """Not just any mention: `design` is a team in "for design", and not in "the design review"."""
    name = "[\"'`]?" + "[ _-]".join(map(re.escape, re.split(r"[ _-]", team))) + "[\"'`]?"
    ends = (
        r"(?=$|[?.,:;!)]| (?:who|should|is|are|about|on|in|for|last|this|since|as|from|and|or)\b)"
    )
    return pattern(
        rf"(?<![\w-])(?:(?:the |our |my )?(?:team:? {name}|{name} (?:team|squad|group))(?![\w-])"
        rf"|(?:(?<=\bin )|(?<=\bfor )|(?<=\bwithin )|(?<=\bacross )|(?<=\bfrom )|(?<=\bunder )"
        rf"|(?<=\bis )|(?<=\bwho on )|(?<=\()|(?<=lines )|(?<=alignment )|(?<=equity )){name}{ends}"
        rf"|(?:(?<=\bdid )|(?<=\bdoes )|(?<=\bhas )|(?<=\bis )){name}(?= )|{name}(?='s )"
        rf"|^{name}(?=[:,]| (?:fault|align|voice|decision)))"
    )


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
