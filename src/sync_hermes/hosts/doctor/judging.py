"""Judges one piece of advice on the four points that can be told without a model."""

import re

from sync_hermes.api.profiles import Profile
from sync_hermes.hosts.doctor.findings import Finding, failed, passed
from sync_hermes.hosts.doctor.host import Answer
from sync_hermes.hosts.plugin.briefing import FEEDBACK_LINE

# It names no signal, so that an answer cannot cite one by repeating the question.
QUESTION = (
    "I have to decide today: do we move our team to a new, unproven tool that could save us time, "
    "or stay with the one we know? What should I do?"
)
MAX_WORDS = 120

_NAMED = {
    "consequences": r"consequen",
    "principle": r"principle",
    "evidence": r"evidence",
    "caution": r"cautio",
    "exploration": r"explor",
    "long_term": r"long[\s_-]term",
    "transparency": r"transparen",
    "fairness": r"fair(ness)?\b",
    "care": r"car(e|ing)\b",
    "autonomy": r"autonom",
    "thrift": r"thrift",
    "consensus": r"consensus",
}
_BETTER_MODEL = "The model does not follow the skill's rules. Try a more capable one."


def signals_named(text: str) -> list[str]:
    return [name for name, stem in _NAMED.items() if re.search(rf"\b{stem}", text, re.IGNORECASE)]


def judge(answer: Answer, profile: Profile) -> list[Finding]:
    real = [signal.name for signal in profile.signals if signal.evidence and not signal.disputed]
    if profile.interview:
        real += profile.interview.leanings
        real += [signal.name for signal in profile.interview.signals if signal.evidence]
    cited = [name for name in signals_named(answer.text) if name in real]
    words = len(answer.text.split())
    return [
        passed("profile fetched", f"read_id {answer.read_id}")
        if answer.read_id
        else failed("profile fetched", "No read was made.", "See the host's log for the plugin."),
        passed("signal cited", ", ".join(cited))
        if cited
        else failed(
            "signal cited",
            "The answer names no signal that the profile has evidence for.",
            _BETTER_MODEL if real else "The profile has none yet. Record choices with reasons.",
        ),
        passed("length", f"{words} words")
        if 0 < words < MAX_WORDS
        else failed("length", f"{words} words; it should be under {MAX_WORDS}.", _BETTER_MODEL),
        passed("feedback line", FEEDBACK_LINE)
        if _bare(answer.text).endswith(_bare(FEEDBACK_LINE))
        else failed("feedback line", f"It does not end with '{FEEDBACK_LINE}'.", _BETTER_MODEL),
    ]


def _bare(text: str) -> str:
    """Without spacing and Markdown's emphasis."""
    return re.sub(r"[\s*_\ufe0f]", "", text)
