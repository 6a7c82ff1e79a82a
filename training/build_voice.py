"""Assembles the voice model's training examples, and fits the model."""

import random
from collections.abc import Sequence
from pathlib import Path

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.people.signals.text.voice import VoiceModel
from training.examples import Example
from training.fitting_voice import fit_voice
from training.voice_examples import Rationales, Voiced, voiced
from training.voice_variants import judged_variants

MIXED = 64_000
CLOSING = 12_000
VARIANTS = 14_000
LESSONS = 2_400  # Examples that fine-tune the teacher, besides the written rationales.

_TERSE_EVERY = 8
_ARGUMENT_WORDS = 50
_SHORT_WORDS = 18  # The teacher is slow, and a short text teaches as much as a long one.
_WRITTEN_REPEATS = 8  # Written rationales are few, and more realistic than those from templates.


def build_voice(
    premises: Sequence[Example], embedder: Embedder, teacher_python: Path
) -> VoiceModel:
    examples = mixed_examples(premises) + taught_examples(premises, teacher_python)
    first = fit_voice(examples, embedder)
    # The variants are often broken English, which makes the model doubt terse text. So finish on
    # clean and terse examples.
    return fit_voice(closing_examples(premises), embedder, start=first)


def mixed_examples(premises: Sequence[Example]) -> list[Voiced]:
    rationales = _rationales(premises, seed=0)
    return [rationales.mixed() for _ in range(MIXED)]


def closing_examples(premises: Sequence[Example]) -> list[Voiced]:
    rationales = _rationales(premises, seed=2)
    return [rationales.mixed(terse=number % _TERSE_EVERY == 0) for number in range(CLOSING)]


def taught_examples(premises: Sequence[Example], teacher_python: Path) -> list[Voiced]:
    rationales = _rationales(premises, seed=1)
    singles = (rationales.single() for _ in range(MIXED))
    short = [one for one in singles if len(one.text.split()) <= _SHORT_WORDS]
    lessons = [*rationales.written, *short[:LESSONS]]
    sources = [one for one in short + _WRITTEN_REPEATS * rationales.written if len(one.held) == 1]
    return judged_variants(lessons, sources, VARIANTS, teacher_python)


def _rationales(premises: Sequence[Example], seed: int) -> Rationales:
    short = (voiced(each) for each in premises if len(each.text.split()) <= _ARGUMENT_WORDS)
    return Rationales([each for each in short if each.held], random.Random(seed))
