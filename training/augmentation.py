"""Makes more examples by joining the written ones as people join remarks, and adding typos."""

import random
from collections.abc import Sequence

from training.examples import Example

_JOINTS = (", ", ", ", " and ", ", and ", ", but ", " but ", " - ", " ", ", plus ", ", so ", "; ")
_OPENINGS = (
    "I think", "I feel like", "honestly", "imo", "tbh", "yes because", "no because", "to me",
    "voting for since", "against,", "for,", "that said,", "also", "but", "I believe", "overall",
    "as others said,", "personally", "ok so", "in my view", "I chose this because", "however,",
)  # fmt: skip
_ENDINGS = ("", "", ".", ".", ".", "!", " imo", " tbh", " right now.", " though.", " here", " lol")
_MAX_WORDS = 32


def mixtures(examples: Sequence[Example], count: int, seed: int) -> list[Example]:
    """Returns mixes of up to two reasons and some unlabelled remarks, with the reasons' labels."""
    draw = random.Random(seed)
    reasons = [each for each in examples if each.labels]
    remarks = [each for each in examples if not each.labels]
    mixed = []
    while len(mixed) < count:
        parts = draw.sample(reasons, draw.choice((0, 1, 1, 1, 2)))
        parts += draw.sample(
            remarks, draw.choice((0, 1, 1, 2)) if parts else draw.choice((1, 2, 3))
        )
        draw.shuffle(parts)
        if len(parts) == 1 or sum(len(part.text.split()) for part in parts) <= _MAX_WORDS:
            labels = frozenset().union(*(part.labels for part in parts))
            mixed.append(Example(_joined([part.text for part in parts], draw), labels))
    return mixed


def _joined(texts: Sequence[str], draw: random.Random) -> str:
    first, *rest = (text.rstrip(".!") for text in texts)
    text = first + "".join(draw.choice(_JOINTS) + each for each in rest)
    if draw.random() < 0.3:
        text = f"{draw.choice(_OPENINGS)} {text}"
    return " ".join(mistyped(word, draw) for word in text.split()) + draw.choice(_ENDINGS)


def mistyped(word: str, draw: random.Random) -> str:
    if len(word) < 6 or draw.random() > 0.04:
        return word.replace("'", "") if draw.random() < 0.3 else word
    place = draw.randrange(2, len(word) - 1)
    return word[:place] + word[place + 1 :]
