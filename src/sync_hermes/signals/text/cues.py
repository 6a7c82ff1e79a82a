"""Wording that points to a signal.

A cue is one feature among others, and its weight is fitted: it neither makes a reason nor is needed
for one. It lets a word that no example holds count like its synonyms.
"""

import re

from sync_hermes.signals.catalog import NAMES
from sync_hermes.signals.text.words import plain

_CUES = {
    "consequences": (
        r"outweigh\w*|trade-?offs?|pay-?offs?|roi|returns? on|in return"
        r"|net (?:gain|positive|negative|effect|outcome|loss|benefit)|outcomes?|impact\w*"
        r"|upsides?|pros and cons|on balance|expected value|(?:better|worse) off|effective\w*"
        r"|gains?|maximi[sz]\w+|counterproductive|worth (?:it|the|what)|more (?:harm|good) than"
        r"|(?:best|better|end) results?|most good|greatest good|drawbacks?|consequences|benefits"
    ),
    "principle": (
        r"rules?|precedents?|promis(?:e|es|ed)|commit(?:ment|ments|ted)|dut(?:y|ies)|oblig\w+"
        r"|principles?|(?:our|my|your) word|honou?r(?:ing)?|pledge\w*|(?:il)?legal(?:ly)?"
        r"|laws?|bylaws?|(?:un)?ethic\w+|(?:im)?moral(?:ly)?|integrity|violat\w+|breach\w*"
        r"|procedures?|protocol|guidelines?|compl(?:y|iance)|uphold|exceptions?|oath"
        r"|we (?:agreed|signed|said we)|stick to|abide|regulations?|(?:the|our) policy"
    ),
    "evidence": (
        r"data|eviden\w+|proofs?|(?:un)?prove[dn]?|track record|stud(?:y|ies)|research|metrics?"
        r"|statistic\w*|stats|numbers|figures|measur(?:able|ed|ing|ements?|e (?:it|the|how))"
        r"|benchmarks?|facts|verif\w+|demonstrat\w+"
        r"|empirical\w*|anecdot\w+|analytics|kpis?|findings|surveys?|references"
        r"|(?:past|previous|prior|earlier) (?:work|results?|performance|projects?)"
        r"|(?:has|have) (?:\w+ )?(?:delivered|shown|shipped)|history of|scien\w+"
    ),
    "caution": (
        r"risk\w*|(?:un)?safe(?:r|st|ty|ly|guards?)?|danger\w*|downsides?|worst|cautio\w+"
        r"|precaution\w*|careful|go(?:es)? (?:\w+ )?wrong|backfire\w*|gambl\w+|irreversible"
        r"|hazard\w*|fall-?back|back-?up|roll-?back|catastroph\w+|disast\w+|reckless|threat\w*"
        r"|security|hedge|vulnerabilit\w+|exploit|liabilit\w+|prudent|jeopard\w+|in case|wary"
        r"|scam|insurance"
    ),
    "exploration": (
        r"experiment\w*|learn\w*|curio\w+|explor\w+|innovat\w+|novel\w*|discover\w*|pilot"
        r"|prototype|trial|find out|see (?:what|how|where) (?:happens|it|we)"
        r"|(?:something|anything) (?:new|different)|new (?:ideas?|ways?|things|ground|territory)"
        r"|a (?:shot|go|whirl)|uncharted|untried|unconventional|adventur\w+|teach (?:us|me)"
        r"|worth trying|try (?:it|this|out|some\w+)"
    ),
    "long_term": (
        r"(?:long|short|near)(?:er)?[ -](?:term|run|haul|game|lived|sighted)|lasting|shortsighted"
        r"|(?:un)?sustainab\w+|durab\w+|endur\w+|decades?|generations|longevity"
        r"|permanent\w*|years (?:to come|from now|ahead)|for years|over time|compound\w*"
        r"|down the (?:road|line)|(?:five|ten|twenty|fifty|\d+) years|to last|outl(?:ast|ive)\w*"
        r"|lifetime|grandchildren|future-?proof\w*|our future"
    ),
    "transparency": (
        r"transparen\w+|accountab\w+|disclos\w+|open(?:ly|ness)|in the open|opaque|publish\w*"
        r"|publicly|(?:be|made|it) public|secre(?:t|ts|cy|tly)|hid(?:e|den|ing)|conceal\w*"
        r"|cover(?:ing)?[ -]up|closed doors|oversight|audit\w*|candid|up-?front|truth"
        r"|(?:right|deserves?) to (?:know|see)|breakdown|itemi[sz]ed|in the dark|reporting"
        r"|scrutin\w+|visible|informed|traceable|honesty|be honest with"
    ),
    "fairness": (
        r"(?:un)?fair(?:er|est|ness)?(?! (?:amount|price|point|enough))"
        r"|(?:un|in)?equal\w*|(?:in)?equit\w+|unjust\w*|(?:in)?justice"
        r"|discriminat\w+|favou?ritism|nepotism|bias\w*|double standards?|evenly|level playing"
        r"|special treatment|impartial\w*|privileg\w+|disadvantages?|even-handed"
        r"|same (?:rules?|standards?|chances?|pay|terms|rights|treatment|opportunit\w+|access)"
    ),
    "care": (
        r"well-?being|welfare|suffer\w*|hurt\w*|burn(?:ed|t|ing)?[ -]?out|compassion\w*|empath\w+"
        r"|kind(?:ness|est|er)|cruel\w*|humane|vulnerable|look(?:ed|ing)? after|hardship"
        r"|struggl\w+|health|stress\w*|distress\w*|exhaust\w+|in need|livelihoods?|morale"
        r"|feelings|pain\w*|victims?|dignity|overwork\w*|overwhelm\w*|car(?:e|ing) for"
        r"|their (?:lives|families)"
    ),
    "autonomy": (
        r"autonom\w+|freedom|libert(?:y|ies)|free to|independen(?:ce|t)|optional|voluntar\w+"
        r"|opt[ -](?:in|out)|(?:for|by) (?:them|him|her|my)sel(?:f|ves)|micromanag\w+"
        r"|(?:their|his|her|my) (?:own|call|choice|decision)|up to (?:them|each|him|her)"
        r"|dictat\w+|impos(?:e|ed|ing)|forc(?:e|ed|ing)|coerc\w+|paternalis\w+"
        r"|self-(?:determin|govern)\w+|let (?:\w+ ){1,3}(?:decide|choose|pick)|consent|discretion"
        r"|agency|mandat(?:e|ory)"
    ),
    "thrift": (
        r"cheap\w*|(?:in)?expensive|cost\w*|(?:un)?afford\w*|budgets?|(?:over)?price[dy]?"
        r"|(?:over)?spend\w*|wast(?:e|es|ed|eful|ing)|money|cash|sav(?:e|es|ing|ings)|frugal\w*"
        r"|bargain|economical|expenses?|runway|reserves?|squander\w*|fees?|overheads?"
        r"|(?:low|small|big|high|large|modest|reasonable) (?:ask|amount|sum)|resources"
        r"|too much (?:for|money)|(?:lot|ton) of money"
    ),
    "consensus": (
        r"consensus|compromise\w*|unanim\w+|buy-?in|(?:common|middle) ground|harmony"
        r"|consult(?:ed|ing|ation)?|divisive|unity|on board"
        r"|(?:all|everyone|everybody) (?:can )?(?:agrees?|accept|supports?|live with)"
        r"|(?:be|been|being) heard|hear from|listen(?:ed|ing)? to|(?:every|their|all|equal) voices?"
        r"|dialogue|input|weigh in"
        r"|(?:both|all) sides|stakeholders?|same page|majority|get behind|go along|the peace"
        r"|conflict|rift|(?:more|further|broad|wide|reach\w*) (?:discussion|agreement)"
        r"|talk (?:it|this) (?:through|over)"
    ),
}

# These are seldom written except to give the reason, so they get a weight of their own.
_TELLING = {
    "consequences": r"outweigh\w*|roi|cost.benefit|trade-?offs?|on balance|expected value",
    "principle": r"precedents?|promised|our word|on principle|the rules|obligations?|duty",
    "evidence": r"evidence|proof|unproven|track record|(?:data|numbers|results) (?:show|say)s?",
    "caution": r"risk(?:y|ier|s)?|safer|unsafe|dangerous|go(?:es)? wrong|worst.case|irreversible",
    "exploration": r"experiment(?:ing|ation)|something new|worth (?:trying|a try)|curious|we learn",
    "long_term": r"long(?:er)?.(?:term|run)|(?:un)?sustainab\w+|lasting|longevity|short.?sighted",
    "transparency": r"transparen\w+|accountab\w+|disclos\w+|openly|oversight|(?:be|it) public",
    "fairness": r"unfair\w*|fair(?:er|est|ness| to)|(?:not|only) fair|unjust|equally|inequ\w+",
    "care": r"well-?being|suffer\w*|burn(?:ed|t|ing)?.?out|compassion\w*|hardship|mental health",
    "autonomy": r"(?:decide|choose) for \w+sel(?:f|ves)|free(?:dom)? to (?:choose|decide)|opt.out",
    "thrift": r"cheap\w*|(?:in)?expensive|afford|overpriced|(?:low|high).cost|costly",
    "consensus": r"consensus|a compromise|unanim\w+|buy-in|(?:common|middle) ground|all agree",
}
_PATTERNS = [
    re.compile(rf"\b(?:{wording[name]})\b", re.IGNORECASE)
    for wording in (_CUES, _TELLING)
    for name in NAMES
]

CUE_COUNT = len(_PATTERNS)


def cues(text: str) -> list[bool]:
    """For each signal, whether the text holds a cue; then for each, whether a telling one."""
    text = plain(text)
    return [pattern.search(text) is not None for pattern in _PATTERNS]
