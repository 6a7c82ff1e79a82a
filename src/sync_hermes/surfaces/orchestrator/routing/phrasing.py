"""Normalizes a request's text, and finds the sentences in it that ask for something."""

import re

from sync_hermes.surfaces.orchestrator.routing.spelling import Spelling


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


# A typo in one of these words would hide an instruction.
_KEY_WORDS = Spelling(["capture record extract ingest process save log tag mark outcome"], often=1)
_USER = (
    r"(?:my|the|our) (?:user|principal|human)|my (?:client|owner|employer)|the (?:person|colleague"
    r"|one) (?:whom )?I(?: am|'m)? (?:represent|assist|support|help"
    r"|(?:work|act)(?:ing)? for)(?:ing)?|the \w+ I (?:represent|assist|support|work for)"
)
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
# In "here is the call please log it", only "please" shows where the instruction begins.
_PLEASE = pattern(
    r"(?<=\w)(?<!\byou)(?<!\bu)(?<!\bme)(?<!\bto)(?<!\band)(?<!\bcould)(?<!\bcan) "
    r"(?=(?:please|pls|plz|kindly) (?:log|capture|record|save|tag|mark|add|file|store|extract)\b)"
)
_GREETING = pattern(
    r"^(?:hi|hello|hey|greetings|dear|good (?:morning|afternoon|evening))"
    r"(?: there| orchestrator| sync)?[,.!:]* |^(?:task|request|question): "
)
_COURTESY = pattern(
    r"\b(?:please|pls|plz|kindly|(?:many )?thanks?(?: you)?(?: so much| very much)?"
    r"(?: in advance)?(?: for your \w+)?|thx|cheers|if possible|if you (?:can|could|would"
    r"|don't mind)"
    r"(?: be so (?:kind|good))?(?=[,.?!]|$)|if (?:it is|it's) (?:no|not too much) trouble"
    r"|at your (?:earliest )?convenience|when you (?:get|have) a (?:chance|moment)"
    r"|I hope [\w' ]{1,30} well)\b[,.!]?"
)
_WHO = r"(?:I|we|they|(?!no|who)(?-i:[A-Z][a-z]+))"
_POLITE = (
    r"(?:can|could|would|will) (?:you|u)(?: be (?:able|so (?:kind|good) as|kind enough) to| mind)?"
    r"|you (?:can|may)(?= (?:put|mark|tag|log|record)\b)|go ahead and|let's|I want that you"
    r"|(?:is(?: it)?|would it be) possible (?:for you )?to|(?:may|can) I ask you to"
    r"|(?:I|we|they)(?:'d| would)? (?:also |now )?(?:like|love|wants?|needs?|wish(?:es)?)"
    r"(?: you)? to"
    rf"|(?:{_WHO} )?(?:would (?:also |now )?like|wishes)(?: you| me)? to"
    rf"|(?:{_WHO} )?(?:ha(?:s|ve) )?(?:asked|asks|instructed) (?:me|you) to|I (?:told|wants) (?:me"
    rf"|you) to|{_WHO} (?:asks?|requests?|has (?:asked|requested)) that "
    r"(?:you|I|we)|I(?:'m| am) (?:writing|asked) to|I have been asked to|(?:I|we)?(?:'d"
    r"| ?would) (?:appreciate it|be (?:\w+ )?(?:grateful|obliged|glad)) if you"
    r"(?: could| would)?|I (?:am|was) (?:curious|wondering|asking)|I (?:wonders?|asks)"
)
_PREAMBLE = pattern(
    r"(?:^|(?<=[,;:] )|(?<=\band )|(?<=\bso )|(?<=[-–—] )|(?<=\blink ))"
    r"(?:(?:also|so|now|just|then|ok|okay|for me|quick question)[,:]? )*"
    rf"(?:(?:{_POLITE}),? +(?:also |just |therefore )?)+"
    r"(?:(?:know|find out|understand|learn|tell me|let me know)\b:? *)?"
)
_ASKING_WORD = (
    r"(?:who|whos|whom|whose|what|whats|where|which|how|why|when|whether|is|are|am|was|were|do|does"
    r"|did|has|have|can|could|show|list|tell|give|get|find|pull|fetch|suggest|recommend|provide"
    r"|retrieve|identify|check|look|summari[sz]e|remind|to whom)\b"
)
_ASKS = pattern(rf"(?:(?:and|also|then|so|first|second|separately),? )*{_ASKING_WORD}")
_NEEDS = pattern(
    r"\b(?:needs?|(?:would|'d) (?:\w+ )?(?:like|appreciate|grateful|enjoy|welcome)|requested|asks"
    r"|asked (?:for|wh\w+|how)|wonders|wants? to (?:know|learn|see|find)|at it,)|^(?:also|plus)\b"
)
# After "Can you check?" the question is in the sentence before.
_POINTS_BACK = pattern(
    r"(?:(?:check|confirm|help|advise|verify|look|find|is|are|any|into|up|out|with|that|this|it|me"
    r"|true|so|right|the case|ideas|suggestions|thoughts|supply|provide|send|share|pull|fetch"
    r"|retrieve|them|those|over|possible|available|do|you|have|assist|both|for|may|I|the|two|one"
    r"|who|would|they|be|recommend)\b\W*)*"
)
_SENTENCE_END = re.compile(r"(?<=[.?!;])(?<!\b[Nn]o\.(?= \d))\s+")


def normalize(request: str) -> str:
    """Rewrites a request in the first person, drops courtesies, and corrects key words."""
    text = _PLEASE.sub(", ", _GREETING.sub("", _KEY_WORDS.corrected(request)))
    for third, first in _FIRST_PERSON:
        text = third.sub(first, text)
    return " ".join(_COURTESY.sub("", text).split()).strip(" ,")


def sentences(text: str) -> list[str]:
    return [one for one in _SENTENCE_END.split(text) if re.search(r"\w", one)]


def without_preamble(sentence: str) -> str:
    """Removes openings such as "could you" and "I would like to know"."""
    return _PREAMBLE.sub("", sentence).strip()


def asking_sentences(text: str) -> list[str]:
    """Returns the sentences of a normalized text that ask something, or all if none does."""
    every = sentences(text)
    found = [
        one
        for one in every
        if one.endswith("?")
        or _ASKS.match(one)
        or _NEEDS.search(one)
        or without_preamble(one) != one
    ]
    found = [one for one in found if not _POINTS_BACK.fullmatch(without_preamble(one))]
    return [without_preamble(one) or one for one in found or every]


def is_request(text: str) -> bool:
    """Whether the text is a request by itself, unlike a bare noun or "whether to move"."""
    first = without_preamble(normalize(text))
    return bool(_ASKS.match(first)) and not first.lower().startswith("whether")
