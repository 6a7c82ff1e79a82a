"""What the model is told. `benchmarks/advice.py` measures this wording on a real model."""

from .service import Read

FEEDBACK_LINE = "Was this useful? 👍 👎"

_BRIEFING = """\
# Sync profile

Measured from the user's recorded choices (read_id: {read_id}, model_confidence: {confidence}):

{block}

When the user asks for a decision or an opinion, answer as their chief of staff:
- Take a position in your first sentence, speaking to them as "you". Do not narrate the profile.
- Name the one or two signals from it that bear on the question.
- Claim no pattern that is not in it. If its confidence is low, hedge or ask.
- Use at most 120 words, and end with this line: {feedback_line}
Send their thumb with sync_submit_feedback and the read_id above.
For an email or other writing, let the profile shape the stance and the reasons, unmentioned, \
with no word cap and no thumbs line."""

_NO_PROFILE = """\
# Sync profile

You have no profile of this user, because {cause}. Do not guess or invent how they decide. If they \
ask for a decision, say that you have no profile, and advise on the merits."""

THUMB_RECORDED = "(Sync has already recorded this thumb as feedback. Just acknowledge it.)"


def with_profile(read: Read) -> str:
    return _BRIEFING.format(**read._asdict(), feedback_line=FEEDBACK_LINE)


def without_profile(cause: str) -> str:
    return _NO_PROFILE.format(cause=cause)
