"""Requests that ask for more than one thing."""

from sync_hermes.orchestrator.routing import routes, wording
from sync_hermes.orchestrator.routing.classifier import Classifier, ranked

_MOST_CLAUSES = 6
_SURE = 0.5
# "And how did it go?" adds to the clause before it.
_LEANS_BACK = wording.pattern(
    r"\b(?:how|why|when|whether|who)(?: \w+)? (?:it|that|they|those|each)\b"
)


def parts_of(text: str, classifier: Classifier) -> dict[str, str]:
    """The reads that the clauses of a plain text clearly ask for, each with its first clause."""
    clauses = wording.clauses(text)[:_MOST_CLAUSES]
    parts: dict[str, str] = {}
    for clause in clauses if len(clauses) > 1 else ():
        scores = classifier.scores(clause)
        best = ranked(scores)[0]
        leans_back = parts and _LEANS_BACK.match(clause) and best != routes.RELEVANT_VOICES
        if best in routes.READS and scores[best] >= _SURE and not leans_back:
            parts.setdefault(best, clause)
    return parts
