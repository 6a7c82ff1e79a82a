"""What the model is told. `benchmarks/advice.py` measures this wording on a real model."""

from typing import NamedTuple

from .service import Read

FEEDBACK_LINE = "Was this useful? 👍 👎"
THUMB_RECORDED = "(Sync has already recorded this thumb as feedback. Just acknowledge it.)"

_PROFILE = """\
# Sync profile

Measured from the user's recorded choices (read_id: {read_id}, model_confidence: {confidence}):

{block}

Claim no pattern that is not in this profile. If no signal bears on a question, say so. If \
confidence is low, hedge or ask.
For an email or other writing, let it shape the stance and the reasons, unmentioned, with no word \
cap and no thumbs line.
When the user gives a thumb, send it with sync_submit_feedback and the read_id above.

When the user asks for a decision or an opinion, take a position, and do not narrate the profile. \
Reply in at most 120 words"""

# The signal comes before the advice: a small model that picks first goes on to ignore the profile.
_FORM = """\
, in these three lines:

You give weight to ({signals}: the one or two that bear on this), which here means (what follows).
So my advice is to (the one option that fits), because (the reason).
{feedback_line}"""

_NO_SIGNALS = ", say that you advise on the merits, and end with this line: {feedback_line}"

_REMINDER = """\
(From Sync: if this asks for a decision, reply in three lines: "You give weight to {signals}, \
which here means ...", "So my advice is to ..." and "{feedback_line}")"""

_NO_PROFILE = """\
# Sync profile

You have no profile of this user, because {cause}. Do not guess or invent how they decide. If they \
ask for a decision, say that you have no profile, and advise on the merits."""


class Briefing(NamedTuple):
    text: str  # For the system prompt.
    reminder: str = ""  # For after the user's message. Without it, a small model drops the form.


def with_profile(read: Read) -> Briefing:
    values = {
        **read._asdict(),
        "signals": " or ".join(read.signals),
        "feedback_line": FEEDBACK_LINE,
    }
    if not read.signals:
        return Briefing((_PROFILE + _NO_SIGNALS).format(**values))
    return Briefing((_PROFILE + _FORM).format(**values), _REMINDER.format(**values))


def without_profile(cause: str) -> Briefing:
    return Briefing(_NO_PROFILE.format(cause=cause))
