"""Parses the text around the speech: a header with a title and a date, notes, and a footer."""

import re
from contextlib import suppress
from datetime import date
from itertools import pairwise

from sync_hermes.core.text import count_of
from sync_hermes.teams.decisions.models import Transcript, Utterance
from sync_hermes.teams.decisions.transcripts.lines import BARE_TIME, TIME, Line
from sync_hermes.teams.decisions.transcripts.names import could_be_name, label_of
from sync_hermes.teams.decisions.transcripts.utterances import clean, ends_sentence

_FIELD = re.compile(
    r"""(?:\#++\ )?(?:meeting\ )?
    (?P<key>title|subject|topic|meeting|date(?:\ and\ time|/time)?|time|duration|location|id|link
      |participants|attendees|present|invited|speakers|organi[sz]er|recording|source|language)
    \ ?:\s*+(?P<value>.*)""",
    re.VERBOSE | re.IGNORECASE,
)
_SECTION = re.compile(
    r"""\W{0,8}(?=[A-Z])(?i:(?:meeting\ )?(?:summary(?:\ keywords)?|notes|minutes|agenda|details
      |overview|decisions|action\ items|(?:suggested\ )?next\ steps|(?:key\ )?takeaways)):?""",
    re.VERBOSE,
)
_TRANSCRIPT_HEADING = re.compile(r"(?:\W{0,8}(?:Full |Meeting )?|.{1,200} [-–] )T(?i:ranscript):?")
_BOILERPLATE = re.compile(
    rf"""[*_\#\ ]*+(?:
      (?:Transcription|Meeting)\ ended\ after\ {TIME}.{{0,5}}
    | This\ editable\ transcript\ was\ computer\ generated.*
    | Transcribed\ by\ (?:https://)?otter\.ai
    | VIEW\ RECORDING\b.*
    | [^:]{{0,100}}\b(?:started|stopped)\ transcription
    | [-=]*+ )""",
    re.VERBOSE,
)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAY = re.compile(r"^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? ")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# 03/04/2026 is not parsed, since its day and month are ambiguous.
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_YEAR}[-/]?(?P<month>\d\d)[-/]?(?P<day>\d\d)(?!\d)",
        rf"\b{_MONTH} {_DAY},? {_YEAR}",
        rf"\b{_DAY} {_MONTH},? {_YEAR}",
    )
]
_TITLE_SUFFIX = re.compile(
    rf" [-–] (?:(?:(?:meeting )?notes and )?transcript|{_MONTH} \d\d?)$|-\d{{8}}_\d{{6}}.*", re.I
)
_LONGEST_TITLE = 200
_LONGEST_HEADER = 20


def is_boilerplate(text: str) -> bool:
    return bool(_BOILERPLATE.fullmatch(text))


def is_section(text: str) -> bool:
    """Whether the line heads a section of notes, such as "Action items"."""
    return bool(_SECTION.fullmatch(text))


def is_field(text: str) -> bool:
    return bool(_FIELD.match(text))


def split_at_transcript(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """Splits the lines after a "Transcript" heading. What comes before may be Gemini's notes."""
    start = 0
    heard: set[str] = set()
    talking = False
    for place, (line, following) in enumerate(pairwise(lines), 1):
        label = label_of(line.text)
        if label and label.speech and could_be_name(label.name):
            # Once somebody has spoken twice, only Meet's heading, followed by a time, counts.
            talking = talking or (label.name in heard and line.text[0].isalnum())
            heard.add(label.name)
        elif _TRANSCRIPT_HEADING.fullmatch(line.text):
            if BARE_TIME.fullmatch(following.text):
                return lines[:place], lines[place:]
            start = start if talking else place
    return lines[:start], lines[start:]


def split_header(opening: list[Line]) -> tuple[list[Line], list[Line]]:
    """Splits the lines before the first speaker's name into the header and any speech after it."""
    for place, line in enumerate(opening):
        if is_section(line.text):
            break
        is_long = len(line.text) > _LONGEST_TITLE or place >= _LONGEST_HEADER
        is_speech = is_long or ends_sentence(line.text)
        if is_speech and not (_is_metadata(line.text) or line.text.startswith("#")):
            # A sentence may have begun on the lines just above.
            while (
                place and not opening[place].after_gap and not _is_metadata(opening[place - 1].text)
            ):
                place -= 1
            return opening[:place], opening[place:]
    return opening, []


def with_header(utterances: list[Utterance], layout: str, header: list[Line]) -> Transcript:
    """Builds the transcript, with the title and date from its header."""
    texts = [line.text[: 2 * _LONGEST_TITLE] for line in header[:_LONGEST_HEADER]]
    fields = {found["key"].lower(): found["value"] for found in map(_FIELD.match, texts) if found}
    dates = (date_in(text) for text in [fields.get("date", ""), *texts])
    transcript = Transcript(
        utterances, layout, _title(fields, texts), next(filter(None, dates), None)
    )
    if header:
        transcript.notes.append(
            f"Left out {count_of(len(header), 'line')} of header or notes, "
            f"up to line {header[-1].number}."
        )
    return transcript


def date_in(text: str) -> date | None:
    for pattern in _DATES:
        if found := pattern.search(text):
            month = found["month"].lower()
            number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
            with suppress(ValueError):
                return date(int(found["year"]), number, int(found["day"]))
    return None


def _title(fields: dict[str, str], texts: list[str]) -> str | None:
    named = [fields[key] for key in ("title", "meeting", "subject", "topic") if fields.get(key)]
    unnamed: list[str] = []
    for text in texts:
        if is_section(text) and (unnamed or "notes" not in text.lower()):
            break
        if not (_is_metadata(text) or is_section(text)):
            unnamed.append(text)
    for text in named + unnamed:
        title = clean(_TITLE_SUFFIX.sub("", text).lstrip("# "))
        if title and not _TRANSCRIPT_HEADING.fullmatch(title):
            return title[:_LONGEST_TITLE]
    return None


def _is_metadata(text: str) -> bool:
    """Whether the line is a date, time, field or boilerplate, and so neither speech nor a title."""
    opening = _WEEKDAY.sub("", text)
    is_date = len(text) < 60 and any(pattern.match(opening) for pattern in _DATES)
    return is_date or is_field(text) or is_boilerplate(text) or bool(BARE_TIME.fullmatch(text))
