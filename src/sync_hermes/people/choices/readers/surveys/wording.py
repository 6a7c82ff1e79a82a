"""What the words of a header say about its column."""

import re

from sync_hermes.core.grids.cells import header_key
from sync_hermes.core.text import fold
from sync_hermes.people.choices.readers.columns import column_named, header_keys

# Each list is in order of preference. Email comes before name, which two people may share.
_HANDLES = header_keys(
    "person, handle, email, email address, your email, your email address, what is your email, "
    "what's your email, what is your email address, what's your email address, work email, "
    "recipient email, E-Mail-Adresse, adresse e-mail, adresse de messagerie, correo electrónico, "
    "dirección de correo electrónico, endereço de e-mail, indirizzo email, posta elettronica, "
    "e-mailadres, メールアドレス, メール, 电子邮件地址, 电子邮件, 電子郵件地址, 電子郵件, "
    "username"
)
NAMES = header_keys(
    "name, full name, your name, your full name, what is your name, what's your name, "
    "what is your full name, what's your full name, nom, nombre, nome, naam, namn, navn, 名前, "
    "お名前, 氏名, 姓名, 이름, имя"
)
FIRST_NAMES = header_keys(
    "first name, given name, forename, your first name, what is your first name, "
    "what's your first name, recipient first name, Vorname, prénom, voornaam, förnamn, imię"
)
SURNAMES = header_keys(
    "last name, surname, family name, your last name, your surname, what is your last name, "
    "what's your last name, recipient last name, Nachname, Familienname, nom de famille, apellido, "
    "apellidos, sobrenome, apelido, cognome, achternaam, efternamn, nazwisko, фамилия"
)
_OWN_NAME = re.compile(
    r"\b(enter|type|write|us|is|what s) your ((full )?(?P<name>name)|e ?mail( address)?)$"
)
_PEOPLE = (*_HANDLES, *NAMES, *FIRST_NAMES)
TIMES = header_keys(
    "completion time, timestamp, submitted at, submitted, submit date, submit date (UTC), "
    "submission date, Zeitstempel, horodateur, marca temporal, carimbo de data/hora, decided at, "
    "datetime, date, start time"
)
# A form may ask for these too, so they date an answer only if they hold times of day.
END_TIMES = header_keys("end date, recorded date")
# Only a survey tool has these, and its other ids are random too.
TOOL_IDS = header_keys("submission id, collector id, response id, network id")
_BOOKKEEPING = {
    *TOOL_IDS,
    *END_TIMES,
    *header_keys(
        "id, ip address, last modified time, start date, start date (UTC), stage date (UTC), "
        "language, user language, score, total score, total points, quiz feedback, "
        "grade posted time, response type, tags, ending, distribution channel, "
        "duration (in seconds), time taken, time to complete, user agent, referrer, phone, "
        "phone number"
    ),
}
_BOOKKEEPING_MARKS = re.compile(
    r"^(points|feedback) - |\[(score|feedback)\]$|^utm_|^custom data\b", re.IGNORECASE
)
_REMARKS = re.compile(
    r"((do you have|is there) )?((any|other|additional|further|final|general) )*"
    r"(comments?|notes|feedback|remarks|anything else\b.*)( or \w+)?( optional)?"
    r"|kommentare?|(an|be)merkungen|commentaires?|remarques|coment[aá]rios?|observaciones|"
    r"commenti|opmerkingen|コメント|備考|备注"
)

# Matched against a header's words alone, so "Why? (2)" is "why". "Why do users leave?" is no match.
_FOLLOW_UP = re.compile(
    r"(q |question |and |please |briefly |optional )*"
    r"(why( not| or why not| why not| so| is that)?"
    r"|why (this|that)( choice| answer| option| one)?"
    r"|why (did|do) you (choose|pick|select|vote|answer|say|think so|think that)\b.*"
    r"|what (made you (choose|pick|select|vote|answer|say|decide)( (this|that|it)\b.*)?"
    r"|(drove|influenced|decided|led to|is behind|s behind) your (answer|choice|decision|vote))"
    r"|(what is |what s |give )?(your )?(reasons?|reasoning|rationale|explanation)"
    r"( for (your|this|that|q|question)\b.*)?"
    r"|(can you |could you )?(explain|elaborate|justify)( why| your .*)?|tell us why"
    r"|warum|pourquoi|por qué|por quê|为什么|為什麼)"
    r"( optional| q| question)?"
)
_FOLLOW_UP_SUFFIX = re.compile(r"([-–:]\s+|[(\[])(why|reason|rationale)[?)\]]*$", re.IGNORECASE)
_REASON = re.compile(
    r"\b(why|reason|explain|elaborat|tell us more|warum|(haupt|be)?gr[uü]nd|pourquoi|raison|"
    r"por qu[eéê]|raz[oóã]|motiv|justifi|perché|waarom|reden)|理由|原因|이유"
)
_THE_ANSWER = re.compile(r"\b(your|this|that|the) (answer|choice|vote|response|decision|rating)\b")
_POINTS_BACK = re.compile(r"\b(above|previous|if so|if yes|if no|if not)\b|\b(that|this|so|more)$")
_ENGLISH_QUESTION = re.compile(
    r"(what|which|who|where|when|why|how|should|shall|do|does|did|is|are|would|can|could)\b"
)
_OTHER = re.compile(r"(other|sonstiges?|andere?s?|autre|otr[oa]|outr[oa]|altro)( .*specif.*)?")
_CONSENT = re.compile(
    r"^i (agree|accept|consent|confirm|have read)\b|\b(privacy (policy|notice)|gdpr)\b"
)
_CONTACT = re.compile(r"\b(e?mail|phone|link|url|upload|website|wallet|id|code|number)\b")
_WORD = re.compile(r"[^\W\d_]+")
# Chinese and Japanese have no spaces, and about two characters make a word.
_WORD_OR_PAIR = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\s\u3040-\u30ff\u3400-\u9fff]+")
_QUESTION_MARK = re.compile(r"[?？¿؟]|^(q|question)[\s_]*\d", re.IGNORECASE)
_LONGEST = 500  # Characters. The rest of a header or a cell adds nothing but time.


def count_words(text: str) -> int:
    return len(_WORD_OR_PAIR.findall(text[:_LONGEST]))


def name_key(header: str) -> str:
    """The header's key without a closing remark, such as "(optional)"."""
    return header_key(re.sub(r"\([^()]*\)$", "", header))


def person_rank(header: str) -> int | None:
    """Ranks a header as the person column, with 0 the best. Returns None if it is not one."""
    if (key := name_key(header)) in _PEOPLE:
        return _PEOPLE.index(key)
    if asked := _OWN_NAME.search(without_numbers(header)):
        return _PEOPLE.index("name" if asked["name"] else "email")
    return len(_PEOPLE) if column_named(header) == "person" else None


def is_bookkeeping(header: str) -> bool:
    key = header_key(header)
    return (
        header in ("", "#")
        or key in _BOOKKEEPING
        or key in TIMES
        or name_key(header) in SURNAMES
        or person_rank(header) is not None
        or bool(_BOOKKEEPING_MARKS.search(header))
    )


def asks_for_remarks(header: str) -> bool:
    return bool(_REMARKS.fullmatch(without_numbers(header)))


def asks_for_contact(header: str) -> bool:
    return bool(_CONTACT.search(without_numbers(header)))


def asks_for_consent(header: str) -> bool:
    return bool(_CONSENT.search(without_numbers(header)))


def is_other_option(header: str) -> bool:
    return bool(_OTHER.fullmatch(without_numbers(re.sub(r"\(.*", "", header[:_LONGEST]))))


def is_follow_up(header: str) -> bool:
    """Whether the header asks for the reason for an answer, whatever its column holds."""
    words = without_numbers(header)
    if _FOLLOW_UP.fullmatch(words) or _FOLLOW_UP_SUFFIX.search(header):
        return True
    return mentions_a_reason(header) and bool(_THE_ANSWER.search(words))


def mentions_a_reason(header: str) -> bool:
    return bool(_REASON.search(without_numbers(header)))


def mentions_the_answer(header: str) -> bool:
    return "your answer" in without_numbers(header)


def stands_alone(header: str) -> bool:
    """Whether the header is an English question that does not refer to an earlier answer."""
    words = without_numbers(header)
    is_english = _ENGLISH_QUESTION.match(words) and count_words(words) > 2
    return bool(is_english) and not refers_back(header)


def refers_back(header: str) -> bool:
    words = without_numbers(header)
    return bool(_THE_ANSWER.search(words) or _POINTS_BACK.search(words))


def has_question_mark(header: str) -> bool:
    """Whether the header has a question mark, or is a question's number such as `Q3`."""
    return bool(_QUESTION_MARK.search(header))


def is_code(text: str) -> bool:
    """Whether the text is only a question's number, such as `Q3` or `Q3.`."""
    return bool(re.fullmatch(r"q\d+[.:)]?", text, re.IGNORECASE))


def plain(header: str) -> str:
    """The header's words and numbers, in lower case and without punctuation."""
    return " ".join(re.findall(r"[^\W_]+", fold(header[:_LONGEST])))


def is_sentence(header: str) -> bool:
    """Whether the header is a question or a statement. A label such as `Venue` is neither."""
    words = count_words(header)
    return has_question_mark(header) or words >= 5 or (words >= 3 and header[-1] in ".。:!]")


def reads_as_question(header: str) -> bool:
    asks = has_question_mark(header) or count_words(header) >= 3
    return asks and not (is_bookkeeping(header) or is_follow_up(header) or asks_for_remarks(header))


def without_numbers(header: str) -> str:
    """The header's words alone, in lower case."""
    return " ".join(_WORD.findall(fold(header[:_LONGEST])))
