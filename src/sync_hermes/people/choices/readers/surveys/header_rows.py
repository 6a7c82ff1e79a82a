"""Joins the two or three header rows of Qualtrics and SurveyMonkey into one heading a column."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, tzinfo
from itertools import pairwise, zip_longest
from typing import NamedTuple

from sync_hermes.core.errors import Invalid
from sync_hermes.core.grids.cells import header_key
from sync_hermes.core.grids.models import GridRow
from sync_hermes.core.grids.sheets import labels_of
from sync_hermes.people.choices.readers.columns import header_keys
from sync_hermes.people.choices.readers.dates import zone_named
from sync_hermes.people.choices.readers.models import Heading
from sync_hermes.people.choices.readers.surveys import wording

_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']\s*:\s*["']([^"']*)""")
_TIME_ZONE = re.compile(r'"timeZone"\s*:\s*"([^"]+)"')
_QUESTION_CODE = re.compile(r"(Q[A-Z]*\d+(\.\d+)?)([_#].*)?", re.IGNORECASE)
# The order in which options were shown, the timing of a page, the respondent's browser, and the
# topics that Qualtrics found in a text.
_NOT_AN_ANSWER = re.compile(
    r"[_-](DO([_-].*)?|(FIRST|LAST)[_ ]CLICK|PAGE[_ ]SUBMIT|CLICK[_ ]COUNT|BROWSER|VERSION|OS|"
    r"RESOLUTION|NPS_GROUP|FILE_\w{1,9}|TEXT_.{1,99})$",
    re.IGNORECASE,
)
_QUALTRICS_OWN = header_keys(
    "StartDate, EndDate, Status, IPAddress, Progress, Duration (in seconds), Finished, "
    "RecordedDate, ResponseId, ResponseSet, RecipientLastName, RecipientFirstName, RecipientEmail, "
    "ExternalReference, ExternalDataReference, LocationLatitude, LocationLongitude, "
    "LocationAccuracy, DistributionChannel, UserLanguage"
)
_LEGACY_OWN = re.compile(r"V(\d|10)")
# A question is repeated in each of its columns. This is still too long for a valid one.
_LONGEST = 6_000
_TYPED = header_key("Open-Ended Response")
_WHOLE_ANSWER = (header_key("Response"), _TYPED)


class HeaderRows(NamedTuple):
    rows: Sequence[GridRow]
    headings: list[Heading]
    tool: str | None = None
    zone: tzinfo = UTC  # Of the times that name none.


def find_header_rows(top: Sequence[GridRow]) -> HeaderRows | None:
    """Returns a header of several rows, if the grid starts with one, perhaps under a title."""
    labels = [labels_of(row) for row in top]
    first = next((at for at, row in enumerate(labels) if sum(map(bool, row)) > 1), len(top))
    rows = top[first : first + 3]
    upper, lower, third = [*labels[first : first + 3], [], [], []][:3]
    if _are_import_ids(third):
        return _qualtrics(rows, upper, lower, third)
    if _are_import_ids(lower):
        return _qualtrics(rows[:2], upper, upper, lower)
    if _are_codes_over_wording(upper, lower):
        return _qualtrics(rows[:2], upper, lower, [])
    if _are_questions_over_parts(upper, lower, third):
        return HeaderRows(rows[:2], _survey_monkey(upper, lower), "SurveyMonkey")
    return None


def _are_import_ids(labels: list[str]) -> bool:
    return any(map(_IMPORT_ID.match, labels))


def _are_codes_over_wording(upper: list[str], lower: list[str]) -> bool:
    if upper == lower:
        return False
    pairs = list(zip(upper, lower, strict=False))
    if any(code == "V1" and header_key(text) == "responseid" for code, text in pairs):
        return True
    if any(code in ("StartDate", "EndDate") and _is_wording(text) for code, text in pairs):
        return sum(header_key(code) in _QUALTRICS_OWN for code in upper) > 2
    # A sheet that was trimmed by hand has only its codes left to tell it by.
    asked = [text for code, text in pairs if _QUESTION_CODE.fullmatch(code)]
    is_header = any(wording.person_rank(text) is not None for text in lower)
    return is_header and any(map(wording.is_sentence, asked))


def _are_questions_over_parts(upper: list[str], lower: list[str], third: list[str]) -> bool:
    pairs = _paired(upper, lower)
    parts = [part for _, part in pairs]
    if any(parts) and any(header_key(above) == "collectorid" and not part for above, part in pairs):
        return True
    if not (any(parts) and upper[0]) or parts[0]:
        return False
    if any(header_key(part) in _WHOLE_ANSWER for part in parts):
        return True
    # In any language, the export starts with two ids and two times, which every response has.
    starts_with_digits = len(third) > 4 and not any(map(_is_wording, third[:4])) and all(third[:4])
    return starts_with_digits and not any(parts[:4])


def _paired(upper: list[str], lower: list[str]) -> list[tuple[str, str]]:
    # A workbook merges some headers downwards, so that both rows show them.
    pairs = zip_longest(upper, lower, fillvalue="")
    return [(above, "" if part == above else part) for above, part in pairs]


def _is_wording(label: str) -> bool:
    return bool(label) and not any(map(str.isdigit, label[:100]))


def _qualtrics(
    rows: Sequence[GridRow], codes: list[str], texts: list[str], ids: list[str]
) -> HeaderRows:
    columns = list(zip_longest(codes, texts, ids, fillvalue=""))
    names = [found[1] if (found := _IMPORT_ID.match(id_)) else code for code, _, id_ in columns]
    stems = [re.split("[_#]|(?<=\\d)-", name)[0] for name in names]
    sizes = Counter(stems)
    # Without import ids, a question can be told from embedded data only by the tool's own names.
    has_question_ids = any("QID" in id_ for id_ in ids)
    headings = []
    for (code, text, _), name, stem in zip(columns, names, stems, strict=True):
        is_own = header_key(code) in _QUALTRICS_OWN or bool(_LEGACY_OWN.fullmatch(code))
        if is_own or _NOT_AN_ANSWER.search(name) or (has_question_ids and "QID" not in name):
            headings.append(Heading(text or code, code=code, is_the_tools=True))
        else:
            headings.append(_qualtrics_question(text or code, code, name, sizes[stem] > 1))
    zone = next((found[1] for id_ in ids if (found := _TIME_ZONE.search(id_))), "Z")
    try:
        return HeaderRows(rows, headings, "Qualtrics", UTC if zone == "Z" else zone_named(zone))
    except ValueError as error:
        raise Invalid(f"its header {error}. Export it again, with times in UTC.") from None


def _qualtrics_question(text: str, code: str, name: str, is_shared: bool) -> Heading:
    is_typed = name.endswith("TEXT")
    text = re.sub(r"( - Text|-TEXT)$", "", text.replace(" - Selected Choice", ""))
    # The legacy format puts no spaces around the hyphen between a question and its part.
    found = re.fullmatch(r"(.+) - (.+)|(.+?[?.:)])-(.+)", text[:_LONGEST], re.DOTALL)
    if not (found and is_shared):
        return Heading(text, code=code, is_typed=is_typed)
    question, part = filter(None, found.groups())
    return Heading(f"{question} - {part}", question, part, code, is_typed=is_typed)


def _survey_monkey(upper: list[str], lower: list[str]) -> list[Heading]:
    """A question is written only above the first of its columns."""
    pairs = _paired(upper, lower)
    # Below a question with one column stands "Response", in the survey's language.
    alone = (part for (above, part), (after, _) in pairwise([*pairs, ("-", "")]) if above and after)
    whole = {*_WHOLE_ANSWER, *map(header_key, alone)}
    first_question = next(at for at, (_, part) in enumerate(pairs) if part)
    headings, question = [], ""
    for at, (above, part) in enumerate(pairs):
        question = above[:_LONGEST] or question
        if not question:
            headings.append(Heading(part))
        elif part and (header_key(part) not in whole or wording.person_rank(part) is not None):
            headings.append(Heading(f"{question} - {part}", question, part))
        else:
            is_own = at < first_question and not wording.is_sentence(above)
            is_typed = header_key(part) == _TYPED
            headings.append(Heading(above, is_the_tools=is_own, is_typed=is_typed))
            # A box for text has one column, so parts after it were moved away from their question.
            question = "" if is_typed else question
    return headings
