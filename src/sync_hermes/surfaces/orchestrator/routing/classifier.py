"""Scores which skill a text asks for, by kernel ridge regression on embeddings, words and cues."""

import re
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from itertools import cycle, pairwise

import numpy as np

from sync_hermes.core.language.embedder import DIMENSIONS, Embedder, Vectors, pooled
from sync_hermes.surfaces.orchestrator.routing import phrasing
from sync_hermes.surfaces.orchestrator.routing.phrasing import pattern
from sync_hermes.surfaces.orchestrator.routing.routes import READS, WRITES
from sync_hermes.surfaces.orchestrator.routing.spelling import Spelling

Scores = dict[str, float]  # By label: near 1 for a sure match, and near 0 for the rest.

_RIDGE = 0.07
_WORD_WEIGHT = 1.1
_CUE_WEIGHT = 0.35
_INNER_WEIGHT = 1.7
_LAST_WEIGHT = 0.8
_ASKING_SHARE = 0.35


# Families of words that each point to a skill, with weights that the classifier learns. They let a
# word that is in no example count like the related words that are.
_FAMILIES = (
    r"prof[il]{2}e",
    r"my (?:\w+[ -]){0,2}(?:style|values|priorities|tendenc|habits|signals|biases|instincts"
    r"|patterns|leanings|traits|reasoning|principles)|(?:kind|sort|type) of (?:person|deci)",
    r"I (?:\w+ )?(?:tends?|usually|typically|generally|normally|leans?|weighs?|values?|cares?"
    r"|prioriti|favou?rs?|approach)|am I\b|about (?:me|myself)\b",
    r"(?:up)?lift\b|predict|accura|forecast|baseline|guess|anticipat|hit rate|log.?loss|shadow",
    r"without|improv|better than|(?:actually|really) (?:help|work)|any (?:good|difference)"
    r"|worth|paying off|add(?:s|ing)? value|generic|personali[sz]",
    r"al+ig?n|agrees? (?:\w+ )?with|agreement|similar|alike|like-?minded|wavelength|in sync"
    r"|same (?:way|page|side)|like (?:me|I do|mine)|all(?:y|ies)\b|closest to|overlap",
    r"pairs?\b|pairwise|(?:which|what) two|duo|each other|one another|with whom|opposite"
    r"|who\w* (?:\w+ ){0,4}(?:disagree|differ|diverge|clash|agree)",
    r"influen|persua|convinc|sway|chang\w+ (?:\S+ ){0,2}minds?|cit(?:ed|ation)|clout|domina",
    r"equit|(?:un)?heard|ignored|overlooked|listen|sidelined|drowned|quiet|loud|marginali"
    r"|airtime|share of voice|fair say|steamroll",
    r"fault.?line|split|divi[ds]|polari[sz]|contentious|controvers|contested|fractur|rifts?\b",
    r"camps?\b|faction|blocs?\b|clique|friction|tension|conflict|argu(?:e|ing)|fight"
    r"|common ground|disagreements|(?:we|team) (?:\w+ )?disagree|at odds|flashpoint",
    r"weigh in|consult|loop(?:ed)? in|input|feedback|perspective|second opinion|in the room"
    r"|stakeholder|relevant (?:voice|people)|sounding board|expert|advice from",
    r"(?:should|to|can|could) (?:I |we |they |be )?(?:ask|talk|speak|invit|involv|includ|hear|ping"
    r"|bring|check with|reach out|run (?:\w+ ){1,4}(?:by|past))",
    r"del[ei]gat|prox(?:y|ies)|(?:en)?trust|deput|stand.?in\b|defer|hand\w* (?:\w+ ){0,3}(?:off"
    r"|over|to)\b|offload|take over|cover for|fill in",
    r"in my (?:place|absence|stead)|on my behalf|(?:decide|vote|call|choose)s? for me|away\b"
    r"|vacation|holiday|on leave|out of (?:the )?office|ooo\b|sabbatical|pto\b",
    r"(?:did|have|had) (?:we|the team)|decided|agreed|concluded|settled|landed|chose\b|picked"
    r"|approved|resolved|end(?:ed)? up",
    r"history|decision log|(?:past|previous|recent|earlier|prior|last|latest) (?:\w+ )?decisions?"
    r"|(?:which|what|any|list|all) (?:\w+ )?decisions|precedent",
    r"transcript|fathom|recording|minutes|meeting notes|captur|ingest|extract|attached",
    r"(?:tag|mark|label|rate|flag|record|log|set)\b.{0,80}\b(?:good|bad|mixed|too early|success"
    r"|failure|outcome)",
    r"decision #?\d|outcome|turn(?:ed|s)? out|work(?:ed)? out|pan(?:ned)? out|backfired",
    r"^(?:send|e-?mail|message|book|schedule|delete|remove|erase|vote|cast|write|draft|create"
    r"|translate|order|approve|invite|post|assign|cancel|delegate|remind me to|set up)\b",
    r"(?:who|whose|anyone|someone|which)\b.{0,50}\b(?:mine|(?:with|to|from|like|as) me|as I do)\b"
    r"|who am I|and I\b",
    r"(?:team|group|we|us|our|colleagues?|teammates?|members?)\b",
    r"overview|brief|prep(?:are)?\b|big picture|rundown|should I know|dynamics",
    r"^(?:who|whom|whose|to whom|which (?:colleague|teammate|people|member|person))",
)
CUES = tuple(pattern(rf"\b(?:{family})") for family in _FAMILIES)

OPEN = "open"
OFF_TOPIC = "off_topic"

_SLOTS = ("topic", "choice")


class Classifier:
    """Trains on `examples.txt` when constructed.

    Without an embedder it uses only words and cues.
    """

    def __init__(self, embedder: Embedder | None) -> None:
        self._embedder = embedder
        requests, labels = zip(*examples(), strict=True)
        texts = [_without_preambles(phrasing.normalize(request)) for request in requests]
        self._labels = sorted(set(labels))
        counts = Counter(term for text in texts for term in _terms(text))
        self._spelling = Spelling(texts)
        self._columns = {term: column for column, term in enumerate(sorted(counts))}
        self._rarity = np.log(len(texts) / np.array([counts[term] for term in self._columns]))
        self._examples = self._features(texts)
        wanted = np.array(labels)[:, None] == np.array(self._labels)
        similarity = self._similarity(self._examples) + _RIDGE * np.eye(len(texts))
        self._weights = np.linalg.solve(similarity, wanted)

    @property
    def knows_meaning(self) -> bool:
        return self._embedder is not None

    def scores(self, text: str) -> Scores:
        """Scores a normalized text, blending the whole text with just its asking sentences."""
        text = self._spelling.corrected(text.replace("_", " "))
        views = list(
            dict.fromkeys([_without_preambles(text), " ".join(phrasing.asking_sentences(text))])
        )
        by_view = self._similarity(self._features(views)) @ self._weights
        scores = (1 - _ASKING_SHARE) * by_view[0] + _ASKING_SHARE * by_view[-1]
        return dict(zip(self._labels, scores.tolist(), strict=True))

    def _similarity(self, features: Vectors) -> Vectors:
        """Returns the squared cosine to each example, so a few near ones outweigh many far ones."""
        cosines: Vectors = features @ self._examples.T
        return cosines * cosines

    def _features(self, texts: Sequence[str]) -> Vectors:
        words = np.zeros((len(texts), len(self._columns)), np.float32)
        for row, text in zip(words, texts, strict=True):
            columns = [self._columns[term] for term in _terms(text) if term in self._columns]
            row[columns] = self._rarity[columns] / (np.linalg.norm(self._rarity[columns]) or 1)
        cues = np.array([[bool(cue.search(text)) for cue in CUES] for text in texts], np.float32)
        blocks = [words * _WORD_WEIGHT, cues * _CUE_WEIGHT]
        if self._embedder:
            blocks.append(np.array([_meaning(one) for one in self._embedder.token_vectors(texts)]))
        features = np.hstack(blocks, dtype=np.float32)
        features /= np.linalg.norm(features, axis=1, keepdims=True).clip(1e-6)
        return features


def ranked(scores: Scores) -> list[str]:
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _without_preambles(text: str) -> str:
    return " ".join(map(phrasing.without_preamble, phrasing.sentences(text)))


def _meaning(tokens: Vectors) -> Vectors:
    """Joins two layers: the last captures a question's topic, and an inner one keeps its form."""
    inner = tokens[:, :DIMENSIONS].mean(axis=0)
    return np.hstack([_LAST_WEIGHT * pooled(tokens), _INNER_WEIGHT * inner / np.linalg.norm(inner)])


def _terms(text: str) -> set[str]:
    """Returns words, word pairs and four-letter runs. The runs still match after a typo."""
    words = re.findall(r"\w+", re.sub(r"\d+", "0", text.lower().replace("'", "")))
    pairs = {f"{one[:5]}+{other[:5]}" for one, other in pairwise(["^", *words])}
    runs = {f" {word} "[at : at + 4] for word in words for at in range(len(word) - 1)}
    return {f"={word}" for word in words} | pairs | runs


def examples() -> list[tuple[str, str]]:
    """Returns each training request with its label: a skill, `OPEN` or `OFF_TOPIC`."""
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in files(__package__).joinpath("examples.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            lines = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    for skill in (*READS, *WRITES):  # An agent that has read the card may send just an id.
        sections[skill].append(skill.replace("_", " "))
    fillers = {slot: cycle(sections.pop(slot)) for slot in _SLOTS}
    return [
        (re.sub(r"\{(\w+)\}", lambda slot: next(fillers[slot[1]]), text), label)
        for label, texts in sections.items()
        for text in texts
    ]
