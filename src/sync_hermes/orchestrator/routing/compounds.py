"""Requests that ask for more than one thing."""

from sync_hermes.orchestrator.routing import routes, wording
from sync_hermes.orchestrator.routing.classifier import Classifier, ranked

_MOST_CLAUSES = 8
_SURE = 0.5
_SURE_IF_ANNOUNCED = 0.33
_JOINT = wording.pattern(
    r"(?:[,:]|(?:^| )(?:and|n|plus|also|then|separately|(?<!just )as well as|along with"
    r"|together with|&|\+|/|\(?[\dab]\))"
    r"(?=[ ,]))+ "
)
_ANNOUNCES = wording.pattern(
    r"\b(?:also|plus|separately|second(?:ly)?,|as well|in addition|additionally|at it|then"
    r"|(?:two|three|2|3) (?:\w+ )?(?:things|requests|questions|items|qs)|along with|together with"
    r"|both)\b|[+&]"
)
# "And how did it go?" adds to the clause before it.
_LEANS_BACK = wording.pattern(
    r"(?:how|why|when|whether|who)(?: \w+){0,2} (?:it|that(?! team)|they|those|each)\b|those\b"
)


def parts_of(text: str, classifier: Classifier) -> dict[str, str]:
    """The reads that the clauses of a plain text clearly ask for, each with its first clause."""
    clauses = [
        clause
        for sentence in wording.asking(text)
        for clause in _JOINT.split(sentence)
        if wording.sentences(clause)
    ][:_MOST_CLAUSES]
    sure = _SURE_IF_ANNOUNCED if _ANNOUNCES.search(text) else _SURE
    parts: dict[str, str] = {}
    for clause in clauses if len(clauses) > 1 else ():
        scores = classifier.scores(clause)
        best = next(one for one in ranked(scores) if one not in routes.WRITES)
        leans_back = parts and _LEANS_BACK.match(clause) and best != routes.RELEVANT_VOICES
        if best in routes.READS and scores[best] >= sure and not leans_back:
            parts.setdefault(best, clause)
    return parts
