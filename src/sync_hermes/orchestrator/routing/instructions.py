"""Whether words tell the orchestrator to write, as against asking, wondering or forbidding."""

from sync_hermes.orchestrator.routing import wording
from sync_hermes.orchestrator.routing.wording import pattern

_CLAUSE_START = r"(?:^|[.!;:,] | [-–—] |\b(?:and|so) )(?:(?:also|now|just|then|so) )*"
_TAKES_BACK = pattern(
    r"\b(?:if|unless|suppos\w+|imagine|hypothetical\w*|pretend|maybe|perhaps|probably|possibly"
    r"|assum\w+|provided|once|later|tomorrow|next (?:week|month)|wait|hold (?:off|on)|never ?mind"
    r"|cancel|scratch that|kidding|not (?:yet|now|sure|really)|unsure|dry.run|preview|actually"
    r"|I (?:think|guess)|(?:when|after) (?:I|you)|only (?:when|after))\b|\b(?:no|don't|not)\W*$"
)
_DOUBT = pattern(
    r"\b(?:whether|might|should|until|example|do(?:n't|nt| not)|never|without"
    r"|(?:when|after|before) (?:I|we|you|it|the))\b|, no\b"
    r"|\b(?:said|says|wrote|suggest\w*|told (?:me|us)|means?)[:,]"
)
_QUESTION = pattern(
    r"(?:was|were|did|has|have|had|is|are|which|what|whats|when|who|why|how (?:did|many|has|was))\b"
)
_FORBIDDEN = pattern(
    r"\b(?:do(?:n't|nt| not)|never|no need to)(?: \w+){0,3}? "
    r"(?:tag|mark|record|log|capture|save|store|import)\b[^,.;:]*[,.;:]?"
)


def instructs(verbs: str, text: str) -> bool:
    """Whether a clause of a plain text begins with one of the verbs."""
    form = pattern(rf"{_CLAUSE_START}{verbs}\b")
    asked = (wording.direct(one) for one in wording.sentences(text))
    return any(form.search(one) and not _QUESTION.match(one) for one in asked)


def takes_back(text: str) -> bool:
    """Whether even a reason given after an instruction undoes it. So does a real question."""
    sentences = wording.sentences(text)
    wonders = any(one.endswith("?") and wording.direct(one) == one for one in sentences)
    return wonders or any(
        form.search(wording.direct(one)) for one in sentences for form in (_TAKES_BACK, _FORBIDDEN)
    )


def is_doubtful(text: str) -> bool:
    return takes_back(text) or any(
        _DOUBT.search(wording.direct(s)) for s in wording.sentences(text)
    )


def is_question(text: str) -> bool:
    return any(_QUESTION.match(one) for one in wording.asking(text))


def without_forbidden(text: str) -> str:
    """What is left to do after "don't tag it"."""
    return _FORBIDDEN.sub("", text).strip()
