"""What each column of a form's response sheet holds, told by its header."""

import re

from sync_hermes.choices.readers.columns import column_named, header_key, header_keys
from sync_hermes.core.text import fold

# Each list is in order of preference. An address tells two people apart where a name may not.
PERSON_HEADERS = header_keys(
    "person, handle, email, email address, your email, your email address, what is your email, "
    "what is your email address, work email, E-Mail-Adresse, adresse e-mail, "
    "dirección de correo electrónico, endereço de e-mail, username, name, full name, your name, "
    "your full name, what is your name, what's your name, nom, nombre, nome"
)
TIME_HEADERS = header_keys(
    "completion time, timestamp, submitted at, submitted, submit date, submit date (UTC), "
    "submission date, Zeitstempel, horodateur, marca temporal, carimbo de data/hora, decided at, "
    "datetime, date, start time"
)
_BOOKKEEPING = header_keys(
    "id, response id, submission id, network id, ip address, last modified time, start date, "
    "start date (UTC), end date, language, score, total score, total points, quiz feedback, "
    "grade posted time, first name, last name, surname, comment, comments, any comments, "
    "other comments, any other comments, additional comments, anything else, notes"
)
_QUIZ_MARKS = re.compile(r"^(points|feedback) - |\[(score|feedback)\]$", re.IGNORECASE)

# Matched against a header's words alone, so "Why? (2)" is "why". "Why do users leave?" is no match.
_FOLLOW_UP = re.compile(
    r"(q |question |and |please |briefly |optional )*"
    r"(why( not| or why not| why not| so| is that)?"
    r"|why (this|that)( choice| answer| option| one)?"
    r"|why (did|do) you (choose|pick|select|vote|answer|say|think so|think that)\b.*"
    r"|(what is |what s |give )?(your )?(reasons?|reasoning|rationale|explanation)"
    r"( for (your|this|that|q|question)\b.*)?"
    r"|(can you |could you )?(explain|elaborate|justify)( why| your .*)?|tell us why"
    r"|warum|pourquoi|por qué|por quê|为什么|為什麼)"
    r"( optional| q| question)?"
)
_FOLLOW_UP_SUFFIX = re.compile(r"([-–:]\s+|[(\[])(why|reason|rationale)[?)\]]*$", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")
_QUESTION = re.compile(r"[?？]|^(q|question)[\s_]*\d", re.IGNORECASE)


def person_rank(header: str) -> int | None:
    """How well the column names the person, from 0, the best. None if it does not."""
    key = header_key(re.sub(r"\([^()]*\)$", "", header))
    if key in PERSON_HEADERS:
        return PERSON_HEADERS.index(key)
    return len(PERSON_HEADERS) if column_named(header) == "person" else None


def is_bookkeeping(header: str) -> bool:
    key = header_key(header)
    return (
        header in ("", "#")
        or key in _BOOKKEEPING
        or key in TIME_HEADERS
        or person_rank(header) is not None
        or bool(_QUIZ_MARKS.search(header))
    )


def is_follow_up(header: str) -> bool:
    words = " ".join(_WORD.findall(fold(header)))
    return bool(_FOLLOW_UP.fullmatch(words) or _FOLLOW_UP_SUFFIX.search(header))


def reads_as_question(header: str) -> bool:
    asks = bool(_QUESTION.search(header)) or len(header.split()) >= 3
    return asks and not (is_bookkeeping(header) or is_follow_up(header))
