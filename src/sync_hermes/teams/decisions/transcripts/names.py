"""Decides whether the words before a colon are a speaker's name or part of the speech."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sync_hermes.teams.decisions.transcripts.lines import TIME

_STAMP = rf"(?:[\[(]{TIME}(?:\s?(?:-->|-|–)\s?{TIME})?[\])]|{TIME})"
_LABEL = re.compile(
    rf"""
    (?:(?:>>|[-*•])\ ?)? (?:{_STAMP}\s++(?:-\ )?)?
    (?: \[(?P<bracketed>[^\[\]:]{{1,100}}+)\] | (?P<name>[^:：]{{1,100}}?) ) (?:\ {_STAMP})?
    (?: \ ?:(?:\s++|$|(?=[A-Z][a-z' ])) | ： )
    """,
    re.VERBOSE,
)
_AFFILIATION = re.compile(r" ?[(\[|].*| [-–/@] .*")
_NAME_WORD = re.compile(r"[\w#&][\w.'’@/+&-]*+,?")
_COMBINING = re.compile("[\u0300-\u036f\u0900-\u0dff\u0e00-\u0e7f]")
_EMOJI = re.compile("[\u200d\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]")
_MOST_WORDS = 6


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PARTICLES = _words("al bin da de del della den der di dos du el la le ten ter van von y &")
# In lower case these belong to a sentence. With a capital, some are names: Will, So, An.
_GRAMMAR = _words("""
    a an and are as at be but by can do for from had has have he here in is it like my not of on
    one or our said say says she so that the there they thing things this to was we were what will
    with you your
""")
# A label made of only these words is a header's field, or a way to start a sentence.
_NOT_NAMES = _words("""
    a.m. absent action actions actually again agenda also and answer apologies attachments attendee
    attendees background basically bottom but by call caveat conclusion cons context created date
    day deadline debug decided decision decisions description details disclaimer due duration edit
    end error example finally first firstly follow-up friday from fyi goal guests here's honestly
    http https id idea important info invited invitees issue item items key keywords language last
    lastly length line link listen location look meeting minutes monday n.b. nb next no note notes
    now number ok okay one option options organiser organizer outcome overview owner p.s.
    participant participants phase plan plus point points present problem proposal pros ps question
    questions quote re reason recap recorded recording remember reminder result right risk risks
    saturday second secondly so solution source speakers start status step steps subject summary
    sunday takeaways the third three thursday time tip title to today todo tomorrow topic topics
    total transcript tuesday two update url warning wednesday well why yeah yes
""")
# A caller is named by a phone number, of which Zoom hides the middle.
_NUMBERED = re.compile(r"(?i:speaker|participant|attendee)[ _]?\w{1,3}|\+?\d[\d *()-]{9,20}")


class Label(NamedTuple):
    name: str
    speech: str


def label_of(text: str) -> Label | None:
    """Parses `Name: speech`, with or without a time. It does not check that the name is one."""
    found = _LABEL.match(text) if ":" in text or "：" in text else None
    if not found:
        return None
    return Label((found["bracketed"] or found["name"]).strip(), text[found.end() :])


def could_be_name(name: str) -> bool:
    if _NUMBERED.fullmatch(name):
        return True
    words = _own_words(name)
    return (
        len(words) <= _MOST_WORDS
        and all(_NAME_WORD.fullmatch(word) and word not in _GRAMMAR for word in words)
        and not all(_is_commonplace(word, first=not place) for place, word in enumerate(words))
    )


def is_proper_name(name: str) -> bool:
    """Whether it could be a name and is capitalized like one, apart from particles like "van"."""
    return could_be_name(name) and all(
        word in _PARTICLES or not word.islower() for word in _own_words(name)
    )


def speakers_among(texts: Sequence[str]) -> Counter[str]:
    """Decides from the whole file which labels are speakers, and counts the lines of each."""
    labels = [label_of(text) for text in texts]
    counts = Counter(label.name for label in labels if label)
    counts = Counter({name: count for name, count in counts.items() if could_be_name(name)})
    share = counts.total() / max(len(texts), 1)
    opens_with_name = any(label and label.name in counts for label in labels[:1])
    if share < 0.5 and max(counts.values(), default=0) < 2 and not opens_with_name:
        return Counter()
    return Counter(
        {
            name: count
            for name, count in counts.items()
            # Accept a handle such as "kim42" if it recurs, or if nearly all lines have a label.
            if is_proper_name(name) or count > 1 or (share >= 0.8 and not _is_phrase(name))
        }
    )


def _own_words(name: str) -> list[str]:
    """Splits a name into words, without affiliation and emoji, and with combining marks as `_`."""
    return _COMBINING.sub("_", _EMOJI.sub("", _AFFILIATION.sub("", name))).split()


def _is_commonplace(word: str, first: bool) -> bool:
    word = word.rstrip(",").lower()
    # As in "Step 2" and "Option B".
    return word in _NOT_NAMES or not word.strip("0123456789#.-/") or (len(word) == 1 and not first)


def _is_phrase(name: str) -> bool:
    words = _own_words(name)
    return len(words) > 2 or (len(words) == 2 and words[0].istitle())
