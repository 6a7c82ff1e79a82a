"""Rationales that hold or reject signals: written ones, and more made from templates (frames)."""

import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sync_hermes.people.signals.catalog import NAMES
from training.augmentation import mistyped
from training.examples import Example, read_examples

_SLOT = re.compile(r"\{(\w+)\}")
_SENTENCE_START = re.compile(r"(?:^|(?<=[.!?] ))'?[a-z]")
_CLAIM_WORDS = 22
_MOST_WORDS = 60
_FOREIGN_ENDINGS = ("", "", "", " ok", ", no problem", ", go", ", all good", " bro", " lol")


class Voiced(NamedTuple):
    text: str
    held: Mapping[str, float]  # For each signal that comes up, the chance that it is given weight.


def voiced(example: Example) -> Voiced:
    """From labels such as `care` and `not thrift`."""
    named = (name for name in NAMES if {name, f"not {name}"} & example.labels)
    return Voiced(example.text, {name: float(name in example.labels) for name in named})


class Rationales:
    """Draws rationales. `arguments` are real ones, so that training includes human prose."""

    def __init__(self, arguments: Sequence[Voiced], draw: random.Random) -> None:
        self._draw = draw
        self._arguments = arguments
        examples = read_examples("reasons")
        self._reasons = [voiced(each) for each in examples if each.labels]
        self._remarks = [each.text for each in examples if not each.labels]
        self.written = [voiced(each) for each in read_examples("voice/written")]
        self._short_arguments = [
            each for each in arguments if each.held and len(each.text.split()) <= _CLAIM_WORDS
        ]
        self._terse = [voiced(each) for each in read_examples("voice/terse")]
        self._frames = _sections("voice/frames")
        self._concerns = _sections("voice/concerns")
        self._foreign = _sections("voice/foreign")

    def mixed(self, terse: bool = False) -> Voiced:
        """Draws a rationale, sometimes shuffled with remarks and a rationale on other signals."""
        draw = self._draw
        parts = [draw.choice(self._terse) if terse else self.single()]
        if draw.random() < 0.25:
            other = self.single()
            if other.held.keys().isdisjoint(parts[0].held):
                parts.append(other)
        remarks = draw.sample(self._remarks, draw.choice((0, 0, 0, 0, 1, 1, 2)))
        parts += (Voiced(remark, {}) for remark in remarks)
        while len(parts) > 1 and sum(len(part.text.split()) for part in parts) > _MOST_WORDS:
            parts.pop()
        draw.shuffle(parts)
        return Voiced(
            self._typed([part.text for part in parts]),
            {name: chance for part in parts for name, chance in part.held.items()},
        )

    def single(self) -> Voiced:
        draw = self._draw
        sources = (
            (20, lambda: draw.choice(self.written)),
            (29, lambda: self._framed("rejects")),
            (16, lambda: self._framed("holds")),
            (20, lambda: draw.choice(self._reasons)),
            (12, lambda: draw.choice(self._arguments)),
            (3, self._in_another_language),
        )
        shares, makers = zip(*sources, strict=True)
        return draw.choices(makers, shares)[0]()

    def _framed(self, attitude: str) -> Voiced:
        draw = self._draw
        frame = draw.choice(self._frames[attitude])
        if "{claim}" in frame:
            claim = draw.choice(self._short_arguments if draw.random() < 0.1 else self._reasons)
            signals, subject = list(claim.held), _as_clause(claim.text)
        else:
            name = draw.choice(NAMES)
            signals, subject = [name], draw.choice(self._concerns[name])
        text = _SLOT.sub(lambda slot: draw.choice(self._frames.get(slot[1], [subject])), frame)
        text = _SENTENCE_START.sub(lambda start: start[0].upper(), text)
        return Voiced(text, dict.fromkeys(signals, float(attitude == "holds")))

    def _in_another_language(self) -> Voiced:
        draw = self._draw
        name = draw.choice([*NAMES, "thrift", "thrift", "caution", "caution"])
        text = draw.choice(self._foreign["frames"]).format(word=draw.choice(self._foreign[name]))
        return Voiced(text.rstrip(".") + draw.choice(_FOREIGN_ENDINGS), {name: 0.0})

    def _typed(self, texts: Sequence[str]) -> str:
        """Joins texts with typos and loose punctuation, so that style hides their source."""
        draw = self._draw
        ended = (text if text[-1] in ".!?" else f"{text}." for text in map(str.strip, texts))
        text = " ".join(ended)
        if draw.random() < 0.2:
            text = text.replace(". ", draw.choice((", ", ", ", " - ", "; ")))
        if draw.random() < 0.25:
            text = " ".join(mistyped(word, draw) for word in text.split())
        return text.removesuffix(".") + draw.choice(("", "", "!")) if draw.random() < 0.3 else text


def _as_clause(sentence: str) -> str:
    sentence = sentence.rstrip(".!? ")
    return sentence if sentence.startswith(("I ", "I'")) else sentence[0].lower() + sentence[1:]


def _sections(name: str) -> dict[str, list[str]]:
    sections = defaultdict(list)
    for text, [heading] in read_examples(name):
        sections[heading].append(text)
    return dict(sections)
