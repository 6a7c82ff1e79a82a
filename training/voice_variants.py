"""Variants of the written rationales, labelled by the entailment model.

Trained on the written ones alone, the voice model memorises their words. A variant may say the same
or the opposite, and only a stronger model can tell which.
"""

import json
import random
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from sync_hermes.people.signals.catalog import SIGNALS
from training.fitting_voice import minilm_file
from training.teacher import read_safetensors
from training.voice_examples import Voiced

_CONCERNS = {signal.name: signal.concern for signal in SIGNALS}

_WORD = re.compile(r"(?<![\w'])[A-Za-z]{3,}(?![\w'])")
_CLAUSE_END = re.compile(r"(?<=[,;.?!]) | (?=but |and |so |because |is |are )")
_COMMON_WORDS = 16_000  # The vocabulary lists the commonest first.
_NEIGHBOURS = 8


def judged_variants(
    lessons: Sequence[Voiced], sources: Sequence[Voiced], count: int, teacher_python: Path
) -> list[Voiced]:
    """Fine-tunes the teacher on `lessons`, and has it label variants of single-signal `sources`."""
    variants: dict[tuple[str, str], None] = {}
    endless = _variants(sources, random.Random(0))
    while len(variants) < count:
        variants[next(endless)] = None
    given = {
        "lessons": [
            (text, _CONCERNS[name], chance)
            for text, held in lessons
            for name, chance in held.items()
        ],
        "questions": [(text, _CONCERNS[name]) for text, name in variants],
    }
    command = [teacher_python, "-I", Path(__file__).with_name("entailment.py")]
    answer = subprocess.run(
        command, input=json.dumps(given), stdout=subprocess.PIPE, text=True, check=True
    )
    chances = zip(variants, json.loads(answer.stdout), strict=True)
    return [Voiced(text, {name: chance}) for (text, name), chance in chances]


def _variants(sources: Sequence[Voiced], draw: random.Random) -> Iterator[tuple[str, str]]:
    """Yields (text, signal): two texts spliced at a clause, or one with some words replaced."""
    on_signal = defaultdict(list)
    for text, [name] in sources:
        on_signal[name].append(text)
    thesaurus = _Thesaurus(draw)
    while True:
        text, [name] = draw.choice(sources)
        first, second = map(_CLAUSE_END.split, (text, draw.choice(on_signal[name])))
        if len(first) > 1 and len(second) > 1 and draw.random() < 0.7:
            head = first[: draw.randrange(1, len(first))]
            tail = second[draw.randrange(1, len(second)) :]
            yield thesaurus.reworded(" ".join(head + tail), 0.08), name
        else:
            yield thesaurus.reworded(text, 0.3), name


class _Thesaurus:
    """Words that lie close in MiniLM's vocabulary, which are as often opposites as synonyms."""

    def __init__(self, draw: random.Random) -> None:
        self._draw = draw
        arrays = read_safetensors(minilm_file("model.safetensors"))
        listed = minilm_file("vocab.txt").read_text("utf-8").split("\n")[:_COMMON_WORDS]
        rows = [row for row, word in enumerate(listed) if _WORD.fullmatch(word)]
        self._words = [listed[row] for row in rows]
        vectors = arrays["embeddings.word_embeddings.weight"][rows]
        self._vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        self._near = cache(self._nearest)

    def reworded(self, text: str, share: float) -> str:
        def other(word: re.Match[str]) -> str:
            changes = self._draw.random() < share
            return self._draw.choice(self._near(word[0].lower())) if changes else word[0]

        return _WORD.sub(other, text)

    def _nearest(self, word: str) -> list[str]:
        if word not in self._words:
            return [word]
        nearness = self._vectors @ self._vectors[self._words.index(word)]
        closest = (self._words[row] for row in np.argsort(-nearness)[: 4 * _NEIGHBOURS])
        return [each for each in closest if each[:4] != word[:4]][:_NEIGHBOURS] or [word]
