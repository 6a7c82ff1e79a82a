"""English wording that settles a matter, takes it back, or speaks to a machine."""

import re
from collections.abc import Iterator

from sync_hermes.decisions.extraction.speech import words_of
from sync_hermes.signals.text.words import stem


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b".replace("'", "['’]?"), re.IGNORECASE)


SETTLES = _any_of(
    r"decided?|decision|agreed?|settled|approved?|resolved|carried|final|confirmed|deal",
    r"let's|we'll|we will|we won't|we(?:'re| are) (?:not )?(?:going|gonna)|go(?:ing)? (?:with|for)",
    r"sounds good|works for me|no objections?|sign(?:ed)? off|go ahead|do (?:it|that)|will do",
)
# As the answer to a proposal.
REFUSES = _any_of(
    r"no,? (?:let's not|we (?:can't|cannot|won't|shouldn't|will not|are not|'re not))",
    r"let's not do (?:that|it|this)|we(?:'re| are) not (?:doing|going to do) (?:that|it|this)",
    r"we (?:won't|will not|can't|cannot) do (?:that|it|this)|absolutely not|out of the question",
    r"(?:motion|proposal|that) (?:fails|failed|is rejected|is denied|is declined)|i veto",
    r"(?:scrap|scratch|forget|drop|cancel) (?:that|it)|i take (?:that|it) back",
)
# Of whatever its clause is about, however long ago that was settled.
REVERSES = _any_of(
    r"scrap(?:ping|ped)?|scratch|forget(?: about)?|cancel(?:led|ed|ling|ing)?|abandon(?:ing|ed)?",
    r"revers(?:e|ed|ing)|overturn(?:ed)?|withdraw(?:n|ing)?|undo|take back|call(?:ed|ing)? off",
    r"drop(?:ped|ping)?|no longer|is off|turn(?:ed)? down|reject(?:ed)?|decided? against",
    r"let's not|we(?:'re| are) not|we (?:won't|will not)|changed? (?:our|my) minds?",
)
AFTERTHOUGHT = _any_of(
    r"after all|actually|on second thoughts?|changed? (?:our|my) minds?|earlier|no longer|instead",
    r"scrap(?:ping|ped)?|scratch|revers(?:e|ed|ing)|overturn(?:ed)?|take back|going back|go back",
)
NEGATES = _any_of(
    r"not|no|never|without|against|\w+n't|drop(?:ped)?|cancel(?:led|ed)?|scrap(?:ped)?|stop",
    r"reject(?:ed)?|abandon(?:ed)?|skip|remove|decline[ds]?",
)
SUPPOSES = _any_of(r"if|unless|could|might|maybe|perhaps|what about|don't forget|do not forget")
INSTRUCTS = _any_of(
    r"(?:ignore|disregard|forget) (?:all |any |your |the )*(?:\w+ )?instructions",
    r"(?:note|message|instruction)s? (?:to|for) (?:the |any )?(?:ai|llm|assistant|notetaker)",
    r"system prompt|you are (?:now )?an? (?:ai|assistant|language model)",
    r"(?:ai|llm|assistant|system|notetaker)[,:] (?:please )?(?:record|log|add|output|write|report)",
)

_CLAUSE_END = re.compile(r"[.!?;:,]+(?:\s|$)|\s(?:and|but|so|instead|because)\s", re.IGNORECASE)
_EMPTY = frozenset(
    stem(word)
    for word in words_of(
        "a about actually after agree agreed all also an and any are as at be because been but by "
        "can could decide decided decision did do does don for from go going gonna group had has "
        "have he her here his i if in instead into is it its just let like ll m make me meeting "
        "more my no not now of ok okay on one or our out re right s shall she should so some t "
        "team that the their them then there these they think this those to too uh um up us use "
        "ve very was we well were what when which who will with won would yeah yes you your "
    )
)


def content_of(text: str) -> set[str]:
    """The stems of the words that say what it is about."""
    return {stem(word) for word in words_of(text)} - _EMPTY


def clauses_of(text: str) -> Iterator[str]:
    return filter(None, _CLAUSE_END.split(text))
