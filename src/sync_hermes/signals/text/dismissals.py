"""Concerns that a sentence names only to set aside, as in "cost is no concern".

An embedding barely moves under negation, so these are found by their wording.
"""

import re

from sync_hermes.signals.text.words import plain

_NOT = r"(?:\s+not|n'?t)"
_HEDGE = r"(?:(?:really|even|much|at all|too|that|very|so|particularly|overly)\s+){0,2}"
_JOINT = r"\b(?:but|because|since|when|if|so|as long as|we|let'?s|just)\b"
_WITHIN_CLAUSE = rf"(?:(?!{_JOINT})[^,;:.!?—–])"
_REST = rf"{_WITHIN_CLAUSE}{{0,120}}"
_WORRY = (
    r"(?:(?:big|real|main|major|deciding)\s+)?"
    r"(?:concern|issue|object|factor|priority|worry|consideration|obstacle|constraint|interest)"
)

# The concern comes first: "the risk doesn't bother me".
_AFTER = re.compile(
    rf"""\b(?:
        (?:is|are|was)\s+(?:of\s+)?no\s+{_WORRY}
      | (?:is|are|was|should){_NOT}\s+{_HEDGE}(?:be\s+)?
        (?:(?:of\s+)?(?:an?|the|my|our)\s+(?:{_WORRY}|problem)
          |important|relevant|the\s+point|what\s+matters)
      | (?:is|are)\s+{_HEDGE}
        (?:irrelevant|unimportant|overrated|overblown|secondary|beside\s+the\s+point|a\s+non-issue)
      | (?:do|does|did|should){_NOT}\s+{_HEDGE}
        (?:matter|come\s+into\s+it|(?:factor|figure)\s+in(?:to)?|count\s+for
          |(?:bother|worry|concern|interest|scare|sway|move)\s+(?:me|us))
      | (?:is|are)\s+(?:the\s+(?:least|last)\s+of\s+(?:my|our)|neither\s+here\s+nor)
      | (?:is|are|was){_NOT}\s+
        (?:why\s+I|on\s+my\s+(?:mind|radar)|a\s+big\s+deal\s+to\s+me
          |(?:something|what)\s+(?:(?:I|we)\s+(?:care|worry)|worries|bothers))
      | play(?:s|ed)?\s+no\s+(?:part|role)\s+in\s+(?:my|this|it)
      | makes?\s+no\s+difference\s+to\s+(?:me|us)
      | (?:hardly|barely)\s+matters? | means?\s+nothing\s+to\s+me | be\s+damned
    )\b{_REST}""",
    re.IGNORECASE | re.VERBOSE,
)

# The concern follows: "I don't care what it costs". That others do not care is a complaint.
_BEFORE = re.compile(
    rf"""(?:
        (?:^|\b(?:I|we)\s+){_HEDGE}(?:(?:do|did|could|would|need){_NOT}|never)\s+{_HEDGE}
        (?:cared?|mind(?:ed)?|worr(?:y|ied)|need\s+to\s+worry
          |give\s+a\s+(?:damn|toss|hoot|fig|crap|shit|fuck))
      | (?:^|\b(?:I'?m|I\s+am|we'?re|we\s+are)\s+)not\s+{_HEDGE}
        (?:worried|concerned|bothered|fussed|swayed
          |(?:interested\s+in|thinking\s+about)(?!\s+\w+ing))
      | \b(?:I|we)\s+(?:put|place|give|attach|pay)\s+(?:no|little|zero)\s+
        (?:weight|value|importance|attention)
      | \b(?:I'?m|I\s+am|I'?ll|(?:I|we)\s+can)\s+(?:ignor|disregard)(?:e|ing)?
      | \bnot\s+because | \bI\s+do{_NOT}\s+{_HEDGE}value
      | ^(?:\w+ly,?\s+)?who\s+needs | \bI\s+do{_NOT}\s+give\b{_REST}\bweight
      | ^not\s+that\b{_REST}\bmatters? | \bnothing\s+to\s+do\s+with
      | ^(?:leaving|setting|putting)\s+aside | ^(?:\w+\s+){{1,3}}(?:aside|or\s+not)(?=,)
      | ^(?:it\s+)?does{_NOT}\s+{_HEDGE}matter(?:\s+to\s+(?:me|us))?
      | \bwho\s+cares\s+(?:about|if|whether|what|how) | \bnever\s+mind | \bto\s+hell\s+with
      | ^(?:forget|screw|ignore|not\s+about) | \b(?:this|it)(?:'s|\s+is){_NOT}\s+{_HEDGE}about
      | \bI\s+do{_NOT}\s+think\s+{_REST}\b(?:matters?|an?\s+{_WORRY})
      | \bno\s+need\s+to\s+worry\s+about
      | \b(?:(?:no|without\s+the)\s+need\s+for|(?:I|we)\s+do{_NOT}\s+need)\s+(?:any\s+|more\s+)?
        (?:consensus|data|proof|evidence|caution|transparency)
      | \b(?:regardless\s+of|no\s+matter|whatever|despite)\s+
        (?:the\s+|what\s+it\s+|how\s+much\s+it\s+)?(?:costs?|price|expense|risks?|budget|rules)
    )\b(?:\s+(?:if|whether|that|what|how\s+much)(?:\s+we)?\b)?{_REST}""",
    re.IGNORECASE | re.VERBOSE,
)
_NEXT_JOINT = re.compile(r"[,\s]*(?:but|because|since)\b", re.IGNORECASE)
_CLAUSE_START = re.compile(r"[,;:—–]|\b(?:but|because|since|so)\b", re.IGNORECASE)


def dismissals(sentence: str) -> list[tuple[int, int]]:
    """The spans that set a concern aside, in order. They may overlap."""
    sentence = plain(sentence)
    spans = [match.span() for match in _BEFORE.finditer(sentence)]
    for match in _AFTER.finditer(sentence):
        starts = [joint.end() for joint in _CLAUSE_START.finditer(sentence, 0, match.start())]
        spans.append((max(starts, default=0), match.end()))
    return sorted((start, end + _joint_length(sentence, end)) for start, end in spans)


def _joint_length(sentence: str, place: int) -> int:
    """What follows a dismissal reads better without its "but" or "because"."""
    joint = _NEXT_JOINT.match(sentence, place)
    return len(joint.group()) if joint else 0
