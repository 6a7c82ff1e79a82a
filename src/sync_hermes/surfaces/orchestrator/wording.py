"""Writes results as text. Some clients show their model only the text, so it holds the findings."""

from collections.abc import Iterator
from functools import singledispatch
from typing import Any

from sync_hermes.api.a2a_tasks import Inquiry, Json
from sync_hermes.api.decisions import Decision, DecisionHistory, DecisionInFull
from sync_hermes.api.fields import Output
from sync_hermes.api.operation import Operation
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.api.registry import A2A_SKILLS
from sync_hermes.api.team_views import Alignment, FaultLines, RelevantVoices, VoiceEquity
from sync_hermes.api.trust import TrustRecommendation
from sync_hermes.core.quoting import quoted
from sync_hermes.core.text import listed

OFF_TOPIC = "I answer questions on how you and your team decide, and never act for you."
NO_MODEL = "That is an open question, and no model is set up here to answer one."

_MOST_WORDS = 60


def for_reader(operation: Operation[Any, Any], result: Json) -> str:
    if operation is GET_PROFILE:
        return str(result["context_block"])
    reply = operation.output.model_validate(result)
    opening = result.get("summary", "Recorded.")
    return "\n".join([opening, *(f"- {line}" for line in _findings(reply))])


def offer(opening: str) -> str:
    skills = [one.skill for one in A2A_SKILLS.values() if one.skill]
    lines = [f'- {skill.title} ({skill.id}): "{skill.example}"' for skill in skills]
    return "\n".join([f"{opening} You can ask me:", *lines])


def model_notice(skills: list[str]) -> str:
    if not skills:
        return "(A model wrote this, and read no data for it.)"
    return f"(A model wrote this from {listed(dict.fromkeys(skills))}.)"


def candidates(found: DecisionHistory) -> str:
    lines = [f"- {_decision(one)}" for one in found.decisions]
    return "\n".join(lines) or "No logged decision fits those words."


def task_status(a2a_task: Inquiry) -> str:
    said = f"Task {a2a_task.id} is in the state {a2a_task.state}. {a2a_task.note}".strip()
    if not a2a_task.state.is_under_way:
        return said
    return f'{said} It has not finished. To follow it, ask: "How is task {a2a_task.id} going?"'


@singledispatch
def _findings(_: Output) -> Iterator[str]:
    yield from ()


@_findings.register
def _(view: Alignment) -> Iterator[str]:
    lists = {
        "Most aligned": view.most_aligned,
        "Most divergent": view.most_divergent,
        "Most like you": view.most_like_you,
    }
    for title, pairs in lists.items():
        for pair in pairs:
            doubt = "" if pair.beyond_chance else ", which may be chance"
            yield f"{title}: {listed(pair.people)} agreed on {pair.agreed} of {pair.shared}{doubt}."


@_findings.register
def _(view: VoiceEquity) -> Iterator[str]:
    for voice in view.voices:
        yield (
            f"{voice.person}: cited in {voice.citations} of {view.citations} changes of mind "
            f"({voice.low:.0%} to {voice.high:.0%}), with {voice.participation:.0%} of the choices."
        )
    if view.never_cited:
        names = listed(one.person for one in view.never_cited)
        yield f"Never cited, {view.never_cited_count} in all: {names}."


@_findings.register
def _(view: FaultLines) -> Iterator[str]:
    for line in view.fault_lines:
        yield f"Split on {quoted(line.question, _MOST_WORDS)}: {_counts(line.counts)}."
    for ground in view.common_ground:
        yield f"Agreed on {quoted(ground.question, _MOST_WORDS)}: {_counts(ground.counts)}."


@_findings.register
def _(view: RelevantVoices) -> Iterator[str]:
    yield from (f"{voice.person}: {voice.why}" for voice in view.voices)


@_findings.register
def _(view: TrustRecommendation) -> Iterator[str]:
    yield from (f"{one.person} ({one.basis}): {one.why}" for one in view.recommendations)


@_findings.register
def _(history: DecisionHistory) -> Iterator[str]:
    yield from map(_decision, history.decisions)


@_findings.register
def _(tagged: DecisionInFull) -> Iterator[str]:
    yield _decision(tagged)


def _decision(decision: Decision) -> str:
    said = f"Decision {decision.id} ({decision.decided_on}, {decision.standing}): "
    said += quoted(decision.text, _MOST_WORDS)
    if decision.rationale:
        said += f" Why: {quoted(decision.rationale, _MOST_WORDS)}"
    if decision.owner:
        said += f" Owner: {quoted(decision.owner, _MOST_WORDS)}"
    if not (tag := decision.outcome):
        return f"{said} No outcome yet."
    note = f" {quoted(tag.note, _MOST_WORDS)}" if tag.note else ""
    return f"{said} Outcome: {tag.outcome.replace('_', ' ')}.{note}"


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} for {quoted(option, 12)}" for option, count in counts.items())
