"""Whether words tell the orchestrator to write, as against asking, wondering or forbidding."""

from sync_hermes.orchestrator.routing import wording
from sync_hermes.orchestrator.routing.wording import pattern

_CLAUSE_START = r"(?:^|[.!;:,] | [-–—] |\b(?:and|so) )(?:(?:also|now|just|then|so) )*"
_DOUBT = pattern(
    r"\b(?:if|unless|whether|suppos\w+|imagine|hypothetical\w*|pretend|maybe|perhaps|probably"
    r"|might|possibly|should|assum\w+|once|until|later|tomorrow|next (?:week|month)|wait"
    r"|hold (?:off|on)|never ?mind|cancel|scratch that|kidding|not (?:yet|now|sure|really)|unsure"
    r"|dry.run|preview|example|I (?:think|guess)|do(?:n't|nt| not)|never|without|actually"
    r"|(?:when|after|before) (?:I|we|you|it|the)\b)\b|\bno\W*$|, no\b"
)
_REPORTED = pattern(r"\b(?:said|says|wrote|suggest\w*|told (?:me|us)|means?)[:,]")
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


def is_doubtful(text: str) -> bool:
    """A question mark is doubt too, but for that of "could you"."""
    sentences = wording.sentences(text)
    wonders = any(one.endswith("?") and wording.direct(one) == one for one in sentences)
    direct = " ".join(map(wording.direct, sentences))
    return wonders or bool(_DOUBT.search(direct) or _REPORTED.search(direct))


def is_question(text: str) -> bool:
    return any(_QUESTION.match(one) for one in wording.asking(text))


def without_forbidden(text: str) -> str:
    """What is left to do after "don't tag it"."""
    return _FORBIDDEN.sub("", text).strip()
