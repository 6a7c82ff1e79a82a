"""A request without its courtesies, and cut into what it asks."""

import re
from collections.abc import Callable


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_USER = r"(?:my|the|our) (?:user|principal|human)|the person I (?:represent|work for|assist)"
_FIRST_PERSON = (
    (pattern(rf"\b(?:on behalf of|for) (?:{_USER}),? who\b"), "for me. I"),
    (pattern(rf"\b(?:on behalf of|for) (?:{_USER})\b(?!'s)"), "for me"),
    (pattern(rf"\b(?:{_USER})'s\b"), "my"),
    (pattern(rf"\b(?:{_USER})\b(?-i:, [A-Z]\w+(?: [A-Z]\w+)?,| \(\w+\))?"), "I"),
    (pattern(r"\b(?:she|he)\b"), "I"),
    (pattern(r"\b(?:himself|herself|themselves)\b"), "myself"),
    (pattern(r"\b(?:their|his|her)\b"), "my"),
    (pattern(r"\bI is\b"), "I am"),
)
# "Would like the decisions recorded" and "I am submitting" are instructions too.
_INDIRECT: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], str]], ...] = (
    (
        pattern(
            r"\b(?:I(?:'d| would)? |would )(?:like|wants?|needs?) ((?:[\w#']+ ){1,9}?)(?:to be )?"
            r"(?:(captur)ed|(log|tag)ged|(record|mark|import|extract)ed)\b"
        ),
        lambda said: f"{'capture' if said[2] else said[3] or said[4]} {said[1].strip()}",
    ),
    (pattern(r"\bI(?:'m| am) submitting\b"), lambda _: "submit"),
    (
        pattern(
            r"\b(?:pass (?:along|on)|forward|send you)(?=.{1,120}\bso that\b.{1,60}"
            r"\b(?:logged|captured|recorded))"
        ),
        lambda _: "submit",
    ),
)
# In "here is the link please log it" only the courtesy shows where the instruction begins.
_PLEASE = pattern(r"(?<=\blink) (?=(?:please|pls|plz) \w)")
_GREETING = pattern(
    r"^(?:hi|hello|hey|greetings|dear|good (?:morning|afternoon|evening))"
    r"(?: there| orchestrator| sync)?[,.!:]* "
)
_COURTESY = pattern(
    r"\b(?:please|pls|plz|kindly|(?:many )?thanks?(?: you)?(?: so much| very much)?"
    r"(?: in advance)?(?: for your \w+)?|thx|if (?:possible|you (?:can|could|don't mind))"
    r"|when you (?:get|have) a (?:chance|moment)|I hope [\w' ]{1,30} well)\b[,.!]?"
)
_WISH = (
    r"(?:can|could|would|will) (?:you|u)(?: be (?:able|so kind as) to| mind)?|go ahead and|let's"
    r"|(?:I|we|they)(?:'d| would)? (?:also )?(?:like|love|wants?|needs?|wish(?:es)?)(?: you)? to"
    r"|I(?: ha(?:s|ve))? (?:asked|asks|instructed|told|wants) (?:me|you) to"
    r"|I (?:asks|requests?|am requesting|has requested) that you"
    r"|I(?:'d| would) (?:appreciate it|be grateful) if you could"
    r"|I (?:am|was) (?:curious|wondering|asking)|I (?:wonders?|asks)"
)
_PREAMBLE = pattern(
    rf"(?:^|(?<=, )|(?<=\band ))(?:(?:also|so|now|just|then|ok|okay|for me|quick question)[,:]? )*"
    rf"(?:(?:{_WISH}) +(?:also |just )?)+"
    r"(?:(?:know|find out|understand|learn|tell me|let me know)\b:? *)?"
)
_ASKING_WORD = (
    r"(?:who|whos|whom|whose|what|whats|where|which|how|why|when|whether|is|are|am|was|were|do"
    r"|does|did|has|have|can|could|show|list|tell|give|get|find|pull|fetch|suggest|recommend"
    r"|provide|retrieve|identify|check|look|summari[sz]e|remind|to whom)\b"
)
_VIEW_NAME = (
    r"(?:a (?:list|summary) of )?(?:(?:the|my|our|a) )?(?:\w+(?:'s)? ){0,2}"
    r"(?:alignment|fault ?lines|voice equity|profile|lift|decision (?:history|log)"
    r"|(?:recent|past|latest) decisions|trust recommendations?)\b"
)
_ASKS = pattern(rf"(?:(?:and|also|then|so|first|second),? )*{_ASKING_WORD}")
# After "Can you check?" the question is in the sentence before.
_POINTS_BACK = pattern(
    r"(?:(?:check|confirm|help|advise|verify|look|find|is|are|any|into|up|out|with|that|this|it"
    r"|me|true|so|right|the case|ideas|suggestions|thoughts)\b\W*)*"
)
_SENTENCE_END = re.compile(r"(?<=[.?!;])\s+")
_LINKING = pattern(r"^(?:(?:and|also|then|plus|first|second|finally),? )+")
_CONDITION = pattern(
    r"^(?:if|before|after|since|given|as|for|on|in|when(?! (?:did|was|were)))\b[^,]*, "
)
_JOINT = pattern(
    r"(?:,? (?:and|plus|as well as|along with|together with|&|\+)|,? then|,| \(?\d\))"
    rf"(?: also| then| separately)?,? (?={_ASKING_WORD}|{_VIEW_NAME})"
)


def plain(request: str) -> str:
    """In the first person, whether the user wrote it or an agent did."""
    text = _PLEASE.sub(", ", _GREETING.sub("", request))
    for third, first in _FIRST_PERSON:
        text = third.sub(first, text)
    for indirect, instruction in _INDIRECT:
        text = indirect.sub(instruction, text)
    return " ".join(_COURTESY.sub("", text).split()).strip(" ,")


def sentences(text: str) -> list[str]:
    return [one for one in _SENTENCE_END.split(text) if re.search(r"\w", one)]


def direct(sentence: str) -> str:
    """Without "could you" and "I would like to know"."""
    return _PREAMBLE.sub("", sentence).strip()


def asking(text: str) -> list[str]:
    """The sentences of a plain text that ask, as against those that give background."""
    every = sentences(text)
    found = [one for one in every if one.endswith("?") or _ASKS.match(one) or direct(one) != one]
    found = [one for one in found if not _POINTS_BACK.fullmatch(direct(one))]
    return [direct(one) or one for one in found or every]


def clauses(text: str) -> list[str]:
    asked = (_CONDITION.sub("", _LINKING.sub("", sentence)) for sentence in asking(text))
    return [part for sentence in asked for part in _JOINT.split(sentence) if part]


def is_request(text: str) -> bool:
    """Whether it stands by itself, as against naming a thing or saying "whether to move"."""
    first = direct(plain(text))
    return bool(_ASKS.match(first)) and not first.lower().startswith("whether")
