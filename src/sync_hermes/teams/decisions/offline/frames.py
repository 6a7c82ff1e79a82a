"""Reduces a sentence to its frame: its common words, with the subject blanked out.

All the training meetings design the same product. The model sees only the words in
`common_words.txt`, which any meeting might use, so it cannot learn that product.
"""

import re
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

BLANK = "X"  # Stands for a run of words about the subject.

_TOKEN = re.compile(r"mm-hmm|uh-huh|\w+(?:'\w+)?|\?")
_HESITATION = re.compile(r"u+[hm]+|erm?|eh|[b-hj-z]")
_SPELLED_OUT = {
    "won't": "will not",
    "can't": "can not",
    "cannot": "can not",
    "let's": "let us",
    "gonna": "going to",
    "wanna": "want to",
    "gotta": "got to",
    "ok": "okay",
    "kay": "okay",
}
_ENDINGS = {
    "n't": "not",
    "'ll": "will",
    "'re": "are",
    "'ve": "have",
    "'d": "would",
    "'m": "am",
    "'s": "is",
}


class Wording(NamedTuple):
    frame: tuple[str, ...]  # "we will go with the X".
    subject: tuple[str, ...]  # The words that were blanked.

    def terms(self) -> set[str]:
        """Runs of one to three words of the frame."""
        words = ("^", *self.frame, "$")
        return {
            " ".join(words[start : start + size])
            for size in (1, 2, 3)
            for start in range(len(words) - size + 1)
        }


def read_wording(text: str) -> Wording:
    common = _common_words()
    words = [
        word
        for token in _TOKEN.findall(text.lower().replace("’", "'"))
        if not _HESITATION.fullmatch(token)
        for word in spelled_out(token)
    ]
    frame = (word if word in common else BLANK for word in words)
    return Wording(
        frame=tuple(word for word, _ in groupby(frame)),
        subject=tuple(word for word in words if word not in common),
    )


def spelled_out(token: str) -> list[str]:
    for ending, word in _ENDINGS.items():
        if token.endswith(ending) and token not in _SPELLED_OUT:
            return [token.removesuffix(ending), word]
    return _SPELLED_OUT.get(token, token).split()


@cache
def _common_words() -> frozenset[str]:
    text = files(__package__).joinpath("common_words.txt").read_text(encoding="utf-8")
    return frozenset([*text.split(), "?"])
