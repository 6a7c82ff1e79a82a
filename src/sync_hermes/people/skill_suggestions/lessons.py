"""Derives rules for a skill from a person's feedback and profile changes, with no I/O or LLM."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sync_hermes.api.profiles import StoredProfile
from sync_hermes.api.skills import Lesson
from sync_hermes.core.quoting import quoted
from sync_hermes.people.signals.catalog import SIGNALS, in_prose
from sync_hermes.standalone.shared.secrets.redaction import redact
from sync_hermes.standalone.shared.skills.learned import LEARNED_END, LEARNED_START, without_learned

_LEAST_COMMENTS = 2  # A single comment may apply to only one answer.
_LEAST_THUMBS = 5
_MOST_QUOTED = 3
_NEGATED = r"(?<!not )(?<!n't )"


class Thumb(NamedTuple):
    useful: bool
    comment: str | None


class _Request(NamedTuple):
    cue: str
    rule: str
    opposite: str | None = None


_REQUESTS = {
    "shorter": _Request(
        r"too (?:long|wordy|much (?:text|detail))|shorter|verbose|rambl|concise|be brief|tl;?dr",
        "Keep answers shorter than the rules above allow.",
        "longer",
    ),
    "longer": _Request(
        r"too (?:short|brief|terse|shallow)|more (?:detail|depth)|explain (?:more|why)",
        "Explain more of the reasoning behind an answer.",
        "shorter",
    ),
    "firmer": _Request(
        r"vague|hedg|wishy|on the fence|generic|just (?:pick|tell me)|take a (?:side|position)",
        "Name one option outright, and hedge less.",
        "softer",
    ),
    "softer": _Request(
        r"pushy|overconfident|too (?:sure|certain|confident|blunt)|other (?:side|options)",
        "Say how sure you are, and name the best other option.",
        "firmer",
    ),
    "plainer": _Request(
        r"too (?:formal|stiff|technical)|jargon|robotic|plain (?:words|english)|less formal",
        "Write plainly, as to a colleague.",
        "formal",
    ),
    "formal": _Request(
        r"too (?:casual|informal|chatty)|more (?:formal|professional)", "Write formally.", "plainer"
    ),
    "grounded": _Request(
        r"made (?:that |it )?up|never said|no evidence|(?:not|isn't) (?:like )?me\b|sound like me",
        "Back each claim about the user with a count or a quote from their profile.",
    ),
}


def lessons_from(thumbs: Sequence[Thumb], profile: StoredProfile | None) -> list[Lesson]:
    """`thumbs` must be the person's latest feedback, newest first."""
    return [*_from_feedback(thumbs), *(_from_changes(profile) if profile else ())]


def with_lessons(text: str, lessons: Sequence[Lesson]) -> str:
    """Returns the skill's text with these lessons as its last section, replacing any earlier."""
    own, newline = without_learned(text), "\r\n" if "\r\n" in text else "\n"
    if not lessons:
        return own
    rules = [f"- {lesson.rule}" for lesson in lessons]
    section = ["", LEARNED_START, "## Learned from the user", "", *rules, LEARNED_END, ""]
    return own + newline.join(section)


def _from_feedback(thumbs: Sequence[Thumb]) -> Iterator[Lesson]:
    said = [thumb.comment for thumb in thumbs if thumb.comment]
    asking = {
        name: [
            one for one in said if re.search(rf"{_NEGATED}\b(?:{request.cue})", one, re.IGNORECASE)
        ]
        for name, request in _REQUESTS.items()
    }
    matched = set()
    for name, request in _REQUESTS.items():
        comments, against = asking[name], len(asking.get(request.opposite or "", ()))
        if len(comments) >= max(_LEAST_COMMENTS, 2 * against):
            matched |= set(comments)
            evidence = f"{len(comments)} of their last {len(said)} comments: {_quoted(comments)}"
            yield Lesson(rule=request.rule, evidence=evidence)

    down = [thumb for thumb in thumbs if not thumb.useful]
    count = f"{len(down)} of their last {len(thumbs)} thumbs were down."
    other = [thumb.comment for thumb in down if thumb.comment and thumb.comment not in matched]
    if len(other) >= _LEAST_COMMENTS:
        rule = f"Avoid what they faulted. These are remarks on past answers: {_quoted(other)}"
        yield Lesson(rule=rule, evidence=count)
    if not matched and len(thumbs) >= _LEAST_THUMBS and 2 * len(down) > len(thumbs):
        yield Lesson(
            rule="Before advising, ask what matters most in this decision.", evidence=count
        )


def _from_changes(profile: StoredProfile) -> Iterator[Lesson]:
    disputed = {signal.name for signal in profile.signals if signal.disputed}
    weighs = {signal.name: signal.weighs for signal in SIGNALS}
    for change in (one for one in profile.changes if one.signal not in disputed):
        before, since = change.earlier, change.later
        yield Lesson(
            rule=f"Give {change.direction} weight to {weighs[change.signal]} than before.",
            evidence=f"They cite {in_prose(change.signal)} in {since.reasons} of {since.out_of} "
            f"reasons since {change.since}, and in {before.reasons} of {before.out_of} before.",
        )
    for name in sorted(disputed):
        yield Lesson(
            rule=f"Do not assume that they lead with {in_prose(name)}.",
            evidence="They dispute that signal.",
        )


def _quoted(comments: Sequence[str]) -> str:
    return ", ".join(
        quoted(redact(one), 30) for one in list(dict.fromkeys(comments))[:_MOST_QUOTED]
    )
