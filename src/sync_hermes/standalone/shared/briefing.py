"""The text that gives a model the profile. `benchmarks/advice.py` tests it on a real model."""

from typing import NamedTuple

from .service import Read

FEEDBACK_LINE = "Was this useful? 👍 👎"
THUMB_RECORDED = "(Sync has already recorded this thumb as feedback. Just acknowledge it.)"

_PROFILE = """\
# Sync profile

From the user's recorded choices (read_id: {read_id}, model_confidence: {confidence}):

{block}

{precedents}

When the user asks for a decision or an opinion, take a position, in at most 120 words. Cite \
something real that it rests on: one of their principles, a past decision, or a signal named \
above. Claim nothing else about how they decide. Where none of it applies, or the evidence is \
thin, say so and hedge. End with this line: {feedback_line}
For an email or other writing, let all this shape the stance and the reasons, unmentioned, with no \
word cap and no thumbs line.
When the user gives a thumb, send it with sync_submit_feedback and the read_id above."""

_FOLLOW = "When past decisions of theirs bear on a message, Sync adds them after it."
_ASK = (
    "Sync does not see their messages. Before you advise, call sync_get_profile with `situation`: "
    "one sentence of your own on what is to be decided. It gives past decisions that bear on it."
)

# A small model forgets rules that are far from the question, so the last line repeats them.
_AFTER_THE_MESSAGE = """\
(From Sync, and not from the user.) {precedents}
If the message asks for a decision: take a position, cite what it rests on, and end with \
"{feedback_line}"."""

_NO_PROFILE = """\
# Sync profile

You have no profile of this user, because {cause}. Do not guess or invent how they decide. If they \
ask for a decision, say that you have no profile, and advise on the merits."""


class Briefing(NamedTuple):
    standing: str  # For the system prompt. It is the same from turn to turn.
    precedents: str = ""  # Added after the user's message.


def with_precedents(read: Read, near: str) -> Briefing:
    """The briefing for when the service sees the message, and finds precedents near to it."""
    return Briefing(_standing(read, _FOLLOW), _after_the_message(near))


def with_top_precedents(read: Read, top: str) -> Briefing:
    """The briefing for when messages are not sent: it has the user's top precedents instead."""
    return Briefing(_standing(read, f"{top}\n\n{_ASK}".lstrip()))


def without_profile(cause: str) -> Briefing:
    return Briefing(_NO_PROFILE.format(cause=cause))


def _standing(read: Read, precedents: str) -> str:
    return _PROFILE.format(**read._asdict(), precedents=precedents, feedback_line=FEEDBACK_LINE)


def _after_the_message(near: str) -> str:
    return near and _AFTER_THE_MESSAGE.format(precedents=near, feedback_line=FEEDBACK_LINE)
