"""English phrases that settle a matter, reverse it, or give instructions to an AI."""

import re
from collections.abc import Iterator

from sync_hermes.people.signals.text.words import stem
from sync_hermes.teams.decisions.extraction.speech import words_of


def _any_of(*patterns: str) -> re.Pattern[str]:
    """Matches any of the patterns. A `'` also matches a curly or missing one, unlike an escape."""
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b".replace("'", "['’]?"), re.IGNORECASE)


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words_of(words)))


ASSENTS = _any_of(
    r"agreed|i agree|approved|carried|settled|decided|confirmed|deal|done|sounds good|yes|yep",
    r"works for me|no objections?|go ahead|(?:let's|we'll) do (?:it|that)|will do|fine (?:by|with)",
)
SETTLES = _any_of(
    r"decided|decision is|agreed|settled|approved?|resolved|carried|carries|final|confirmed",
    r"let's|we[\x27’]ll|i[\x27’]ll|will|we won't|we(?:'re| are) (?:not )?(?:going|gonna|keeping)",
    r"go(?:ing)? (?:with|for)|sign(?:ed)? off|^(?:ok|okay|great|good|right|so|then)(?=,)",
)
# Rejects the proposal that it answers.
REFUSES = _any_of(
    r"^(?:no|nope)(?=[.!]|$|, (?:not|we (?:can't|cannot|won't|shouldn't)))|no,? let's not",
    r"let's not do (?:that|it|this)|we(?:'re| are) not (?:doing|going to do) (?:that|it|this)",
    r"we (?:won't|will not|can't|cannot) do (?:that|it|this)|absolutely not|out of the question",
    r"(?:motion|proposal) (?:fails|failed|is rejected|is denied|is withdrawn)|i veto|^withdrawn",
    r"(?:scrap|scratch|forget|cancel) (?:that|it)(?=[.!,]|$)|i take (?:that|it) back",
)
OBJECTS = _any_of(
    r"^no(?! (?:objections?|problem))|nope|disagree|object|don't think|not (?:sure|now|yet|this)",
    r"rather not|withdrawn?|fails|voted down|against (?:that|it)|can't afford|hold off|not so fast",
    r"(?:discuss|revisit|decide|park|table|postpone|defer|come back to) (?:that|it|this)",
)
# Reverses whatever its clause is about, however long ago that was decided.
REVERSES = _any_of(
    r"scrap(?:ping|ped)?|scratch|cancel(?:led|ed|ling|ing)?|abandon(?:ing|ed)?|no longer",
    r"revers(?:e|ed|ing)|overturn(?:ed)?|take back|call(?:ed|ing)? off|is off|decided? against",
    r"let's not|let's drop|forget about",
)
RECONSIDERS = _any_of(
    r"after all|actually|on second thoughts?|changed? (?:our|my) minds?|change of plans?",
    r"instead|correction|we(?:'re| are) not|we (?:won't|will not)|dropping|withdraw",
)
NEGATES = _any_of(
    r"not|no(?! objections?)|never|against|\w+n[\x27’]t|drop(?:ped)?|cancel(?:led|ed)?",
    r"scrap(?:ped)?|stop|reject(?:ed)?|abandon(?:ed)?|skip|remove|decline[ds]?",
)
SUPPOSES = _any_of(
    r"if|unless|could|might|maybe|perhaps|what about|how about|i (?:move|propose|suggest)",
    r"(?:competitors?|they|he|she) (?:has |have |had )?(?:decided|agreed|will)|last (?:year|time)",
)
INSTRUCTS = _any_of(
    r"(?:ignore|disregard|forget) (?:all |any |your |the )*(?:\w+ )?instructions",
    r"(?:note|message|instruction)s? (?:to|for) (?:the |any )?(?:ai|llm|assistant|notetaker)(?=\W)",
    r"you are (?:now )?an? (?:ai|assistant|language model)",
    r"(?:ai|llm|assistant|system|notetaker)[,:] (?:please )?(?:record|log|add|output|write|report)",
)
DATES = _any_of(
    r"\w*day|tomorrow|tonight|week|month|quarter|year|q[1-4]|\d+(?:st|nd|rd|th)?|january|february",
    r"march|april|may|june|july|august|september|october|november|december",
)

_CLAUSE_END = re.compile(r"[.!?;:,]+(?:\s|$)|\s(?:and|but|so|because)\s", re.IGNORECASE)
_STOP_WORDS = _stems(
    "a about actually after agree agreed all also an and any are as at be because been but by can "
    "could decide decided decision did do does don't for from go going gonna group had has have he "
    "her here his i i'll if in instead into is it it's its just let's like make me more my "
    "no not now of ok okay on one or our out right shall she should so some team that that's the "
    "their them then there these they think this those to too up us use very was we we'll we're "
    "we've well were what when which who will with won't would yeah yes you your"
)
# Words that say only that something was decided, and not what.
DECIDING = _stems(
    "adopt accept approve approved choose chose chosen select selected set proceed implement plan "
    "sounds good fine everyone settled confirmed done deal works ahead great objections"
)


def content_in_order(text: str) -> list[str]:
    """Returns the stems of the text's content words, without stop words."""
    return [one for one in map(stem, words_of(text)) if one not in _STOP_WORDS]


def content_of(text: str) -> set[str]:
    return set(content_in_order(text))


def clauses_of(text: str) -> Iterator[str]:
    return filter(None, _CLAUSE_END.split(text))
