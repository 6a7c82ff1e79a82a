"""Tells what a column holds: times, addresses, ids, names, a few options, or free text."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from functools import cached_property
from itertools import islice, pairwise
from statistics import fmean

from sync_hermes.core.grids.cells import as_label
from sync_hermes.core.grids.models import GridRow
from sync_hermes.core.text import shorten
from sync_hermes.people.choices.readers.models import ColumnUse, Heading
from sync_hermes.people.choices.readers.surveys.wording import count_words

_SAMPLE = 100  # Different values of a column.
_LONGEST = 300  # Characters of a value.
_MOST_OPTIONS = 12


class Shape(StrEnum):
    """A kind of value that has a fixed form. Each is named as a message calls it."""

    TIME = "times"
    DATE = "dates"
    EMAIL = "email addresses"
    NETWORK = "network addresses"
    PHONE = "phone numbers"
    LINK = "links"
    ID = "ids"
    NUMBER = "numbers"


class Prose(Enum):
    NO = "a few words, or options that repeat"
    MAYBE = "phrases, which a person may have typed or picked"
    YES = "what people typed"


_DAY = r"(\d{1,4}[-/.年] ?\d\d?[-/.月] ?\d{1,4}|(\w+\.? \d\d?,?|\d\d?\.? \w+\.?,?) \d{4})"
# Unix seconds or milliseconds, or a spreadsheet's days.
_COUNTED_TIME = r"1\d{9}(\d{3})?|4\d{4}[.,]\d{3,}"
_SHAPES = {
    Shape.NETWORK: re.compile(r"\d{1,3}(\.(\d{1,3}|\*+)){3}|([\da-f]{0,4}:){3,7}[\da-f]{1,4}"),
    Shape.TIME: re.compile(rf"(\w+,? )?{_DAY}\D{{1,6}}\d\d?[:.]\d\d.{{0,70}}|{_COUNTED_TIME}"),
    Shape.DATE: re.compile(rf"{_DAY}[.日]?"),
    Shape.EMAIL: re.compile(r"[^\s@]+@[^\s@]+\.\w+"),
    Shape.PHONE: re.compile(r"(\+|\(?0)\d[\d ()./-]{7,}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}"),
    Shape.LINK: re.compile(r"(\S+ \()?https?://\S++( https?://\S++)*+"),
    Shape.ID: re.compile(r"\d{7,}|(?=.*\d)(?=.*[a-z])[a-z\d_-]{4,}"),
    Shape.NUMBER: re.compile(r"-?\d+([.,]\d+)?"),
}
_QUARTER_HOUR = re.compile(r"(?<![:\d])\d\d?:(00|15|30|45)(:00)?(?![:\d])")
_LIST_SEPARATOR = re.compile(r";|, |\n")
_NAME_PARTICLES = frozenset({"van", "von", "der", "den", "de", "da", "di", "del", "la", "bin"})


@dataclass
class Column:
    at: int
    heading: Heading
    texts: dict[int, str] = field(default_factory=dict)  # Its filled cells, by the row's index.

    @property
    def header(self) -> str:
        return self.heading.text

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.texts.values())

    @property
    def is_constant(self) -> bool:
        return len(self.counts) == 1 and len(self.texts) > 1

    @property
    def is_mostly_different(self) -> bool:
        return len(self.counts) > 0.7 * len(self.texts)

    @property
    def examples(self) -> list[str]:
        return [shorten(value, 50) for value in self._sample[:2]]

    def used_as(self, role: str, detail: str = "") -> ColumnUse:
        return ColumnUse(self.at + 1, self.header, role, detail, tuple(self.examples))

    @cached_property
    def shape(self) -> Shape | None:
        values = [value.lower() for value in self._sample if names_someone(value)]
        fitting = (shape for shape, form in _SHAPES.items() if _most(values, form.fullmatch))
        return next(fitting, None)

    @property
    def is_rising(self) -> bool:
        """Whether it holds whole numbers that rise from row to row, as a row's number does."""
        if len(self.counts) < max(2, len(self.texts)) or not all(map(str.isdecimal, self._sample)):
            return False
        return all(int(one) < int(after) for one, after in pairwise(self._sample))

    @property
    def are_round_times(self) -> bool:
        """Whether all its times fall on a quarter of an hour, as those that a form offers do."""
        return all(map(_QUARTER_HOUR.search, self._sample))

    @property
    def has_large_numbers(self) -> bool:
        """Whether its numbers are more than a scale from 0 to 10 could give."""
        return self.shape is Shape.NUMBER and any(len(value) > 2 for value in self._sample)

    def holds_names(self, fewest_words: int = 2) -> bool:
        def is_name(value: str) -> bool:
            words = [word for word in value.split() if word not in _NAME_PARTICLES]
            is_capitalized = all(word[0].isalpha() and not word[0].islower() for word in words)
            return fewest_words <= len(words) <= 4 and is_capitalized and value[-1] not in "。!?"

        return self.shape is None and _most(self._sample, is_name)

    @cached_property
    def prose(self) -> Prose:
        if self.shape or not self.texts or self._holds_lists():
            return Prose.NO
        # Most people leave a reason short or write "n/a", so the longer half tells more.
        longer = sorted(self._sample, key=count_words)[len(self._sample) // 2 :]
        words = fmean(map(count_words, longer))
        are_sentences = words >= 8 or (words >= 2 and _most(longer, _ends_a_sentence, 0.5))
        if len(self.counts) > _MOST_OPTIONS and words >= 4:
            # A question with an "Other" box has many rare answers too, beside its few options.
            usual = self.counts.most_common(_MOST_OPTIONS // 2)
            if sum(count for _, count in usual) < 0.7 * len(self.texts):
                return Prose.YES
            return Prose.MAYBE
        if sum(self.counts[value] for value in longer) * 0.7 >= len(longer):
            return Prose.MAYBE if are_sentences and words >= 5 else Prose.NO
        if are_sentences:
            return Prose.YES
        is_typed = words >= 4 or (words >= 2 and _most(longer, str.islower))
        return Prose.MAYBE if is_typed else Prose.NO

    @cached_property
    def _sample(self) -> list[str]:
        return [value[:_LONGEST] for value in islice(self.counts, _SAMPLE)]

    def _holds_lists(self) -> bool:
        """Whether its cells list ticked boxes: they differ, but are made of the same few parts."""
        parts = [part for value in self._sample for part in _LIST_SEPARATOR.split(value) if part]
        if len(parts) > len(self._sample) and 2 * len(set(parts)) <= len(parts):
            return True
        return all(count_words(part) < 3 and not _ends_a_sentence(part) for part in parts) and (
            len(parts) > len(self._sample)
        )


def columns_of(headings: Sequence[Heading], rows: Sequence[GridRow]) -> list[Column]:
    columns = [Column(at, heading) for at, heading in enumerate(headings)]
    for index, row in enumerate(rows):
        for column, cell in zip(columns, () if row.fault else row.cells, strict=False):
            if cell != "" and (text := as_label(cell)):
                column.texts[index] = text
    return columns


def names_someone(text: str) -> bool:
    # Microsoft Forms writes "anonymous", in the form's language, for whoever did not sign in.
    return text.lower() not in ("", "anonymous", "anonym", "anonyme", "anónimo", "anônimo", "匿名")


def _most(values: Sequence[str], test: Callable[[str], object], share: float = 0.8) -> bool:
    return bool(values) and sum(map(bool, map(test, values))) >= share * len(values)


def _ends_a_sentence(text: str) -> bool:
    return text.endswith((".", "!", "?", "。", "！", "…"))
