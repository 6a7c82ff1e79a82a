"""Regroups utterances as sentences, so that the model gets the same input from any layout."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sync_hermes.teams.decisions.models import Utterance
from sync_hermes.teams.decisions.transcripts.limits import MAX_SENTENCES, check_limit

_MAX_WORDS = 60  # Some transcripts have no punctuation.
_END = re.compile(r"[.!?…。！？][\"'”’)]*$")
_ABBREVIATION = re.compile(r"(mrs?|ms|dr|prof|st|vs|approx|e\.g|i\.e|[ap]\.m)\.", re.IGNORECASE)


class Piece(NamedTuple):
    """The part of a sentence that lies in one utterance."""

    utterance: int
    start: int
    end: int


class Sentence(NamedTuple):
    speaker: str | None
    text: str
    pieces: tuple[Piece, ...]


def split_sentences(utterances: Sequence[Utterance]) -> list[Sentence]:
    sentences: list[Sentence] = []
    for index, utterance in enumerate(utterances):
        for start, end in _spans(utterance.text):
            text, piece = utterance.text[start:end], Piece(index, start, end)
            if sentences and _goes_on(sentences[-1], utterance, text):
                last = sentences.pop()
                text, pieces = f"{last.text} {text}", (*last.pieces, piece)
            else:
                pieces = (piece,)
            sentences.append(Sentence(utterance.speaker, text, pieces))
            check_limit(len(sentences), MAX_SENTENCES, "sentences")
    return sentences


def verbatim(utterances: Sequence[Utterance], first: Sentence, last: Sentence) -> str:
    """Returns the exact text from the start of `first` to the end of `last`."""
    start, end = first.pieces[0], last.pieces[-1]
    texts = [each.text for each in utterances[start.utterance : end.utterance + 1]]
    texts[-1] = texts[-1][: end.end]
    texts[0] = texts[0][start.start :]
    return " ".join(texts)


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = count = 0
    for word in re.finditer(r"\S{1,200}", text):
        if not count:
            start = word.start()
        count += 1
        if count == _MAX_WORDS or _ends(word[0]):
            yield start, word.end()
            count = 0
    if count:
        yield start, len(text.rstrip())


def _ends(word: str) -> bool:
    return bool(_END.search(word)) and not _ABBREVIATION.fullmatch(word)


def _goes_on(sentence: Sentence, utterance: Utterance, text: str) -> bool:
    words = sentence.text.split()
    return (
        sentence.speaker == utterance.speaker
        and (utterance.continues or text[0].islower())
        and not _ends(words[-1])
        and len(words) + len(text.split()) <= _MAX_WORDS
    )
