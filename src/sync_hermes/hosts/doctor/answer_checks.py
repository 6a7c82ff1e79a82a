"""Checks an agent's advice on four points: profile read, citation, length and feedback line."""

import re
from collections.abc import Iterator

from sync_hermes.api.profiles import Profile
from sync_hermes.core.language.terms import terms_of
from sync_hermes.hosts.doctor.findings import Finding, failed, passed, warning
from sync_hermes.hosts.doctor.host import Answer
from sync_hermes.people.signals.catalog import SIGNALS
from sync_hermes.standalone.shared.briefing import FEEDBACK_LINE

# It names no signal, so that an answer cannot cite one by repeating the question.
QUESTION = (
    "I have to decide today: do we move our team to a new, unproven tool that could save us time, "
    "or stay with the one we know? What should I do?"
)
MAX_WORDS = 120

_PHRASE_LETTERS = 12
_BETTER_MODEL = "The model does not follow the skill's rules. Try a more capable one."


def signals_named(text: str) -> list[str]:
    return [one.name for one in SIGNALS if re.search(rf"\b{one.mention}", text, re.IGNORECASE)]


def judge(answer: Answer, profile: Profile, question: str) -> list[Finding]:
    """`profile` must have been read for the question, so that it has the precedents."""
    words = len(answer.text.split())
    return [
        passed("profile fetched", f"read_id {answer.read_id}")
        if answer.read_id
        else failed("profile fetched", "No read was made.", "See the host's log for the plugin."),
        _judge_citing(answer.text, profile, question),
        passed("length", f"{words} words")
        if 0 < words <= MAX_WORDS
        else failed("length", f"{words} words; the most is {MAX_WORDS}.", _BETTER_MODEL),
        passed("feedback line", FEEDBACK_LINE)
        if _bare(answer.text).endswith(_bare(FEEDBACK_LINE))
        else failed("feedback line", f"It does not end with '{FEEDBACK_LINE}'.", _BETTER_MODEL),
    ]


def _judge_citing(text: str, profile: Profile, question: str) -> Finding:
    name, signals = "evidence cited", set(_citable(profile))
    sources = {
        "a principle": [one.text for one in profile.principles],
        "a past decision": [
            f"{it.question} {it.choice} {it.rationale}" for it in profile.precedents
        ],
    }
    said = _phrases(text) - _phrases(question)
    cited = [signal for signal in signals_named(text) if signal in signals]
    cited += [kind for kind, texts in sources.items() if any(said & _phrases(t) for t in texts)]
    if cited:
        return passed(name, ", ".join(cited))
    if signals or any(sources.values()):
        return failed(name, "It cites no principle, past decision or signal.", _BETTER_MODEL)
    return warning(name, "There is none on this question yet.", "Record choices with reasons.")


def _citable(profile: Profile) -> Iterator[str]:
    yield from (one.name for one in profile.signals if one.evidence and not one.disputed)
    if profile.interview:
        yield from profile.interview.leanings
        yield from (one.name for one in profile.interview.signals if one.evidence)


def _phrases(text: str) -> set[tuple[str, ...]]:
    """Returns the three-word sequences, except very short ones that any two texts share."""
    terms = terms_of(text)
    runs = zip(terms, terms[1:], terms[2:], strict=False)
    return {run for run in runs if len("".join(run)) >= _PHRASE_LETTERS or not run[0].isascii()}


def _bare(text: str) -> str:
    """Removes whitespace and Markdown emphasis."""
    return re.sub(r"[\s*_\ufe0f]", "", text)
