"""The router's entry point: routes a new request, or resumes one after a question to the caller."""

import threading
from dataclasses import replace
from typing import Any

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.surfaces.orchestrator.routing import (
    captures,
    pasted,
    phrasing,
    replies,
    routes,
    skill_calls,
)
from sync_hermes.surfaces.orchestrator.routing.classifier import Classifier, ranked
from sync_hermes.surfaces.orchestrator.routing.names import for_team
from sync_hermes.surfaces.orchestrator.routing.parsed_request import ParsedRequest
from sync_hermes.surfaces.orchestrator.routing.routes import (
    OffTopic,
    Reach,
    Route,
    TaskStatus,
    Unsure,
)
from sync_hermes.surfaces.orchestrator.routing.skill_calls import SkillCall

_TASK_ID = phrasing.pattern(r"(?<![\w/-])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")
_ASKS_AFTER = phrasing.pattern(r"\b(?:task|status|progress|done|finished|going|job)\b|^\W*$")


class Router:
    """Safe to share between threads."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._fitting = threading.Lock()
        self._fitted: Classifier | None = None

    def warm(self) -> None:
        """Trains the classifier now, so that the first request does not wait for it."""
        self._classifier()

    def route(self, text: str, reach: Reach) -> Route:
        message = pasted.read(text)
        task = _TASK_ID.search(message.request)
        if task and not message.pasted and _ASKS_AFTER.search(_TASK_ID.sub("", message.request)):
            return TaskStatus(task[0].lower())
        return ParsedRequest(message, reach).route(self._classifier())

    def resume(self, pending: dict[str, Any], reply: str, reach: Reach) -> Route:
        """Routes the reply to a question that was asked with `pending`.

        If it asked for a decision, `pending["options"]` may list the ids that were shown, so that
        "the second" is understood. A number is always an id.
        """
        message = pasted.read(reply)
        if not message.pasted and replies.declines(message.request):
            return OffTopic()
        if "draft" in pending:
            return self._resume_call(pending, reply, message, reach)
        if pending["missing"] == "team" and (team := replies.team_of(message.request, reach)):
            return self.route(for_team(team, pending["request"]), reach)
        if pending["missing"] == "skill" and (skill := self._skill(pending, message.request)):
            return ParsedRequest(pasted.read(pending["request"]), reach).read(skill)
        return self.route(reply, reach)

    def _resume_call(
        self, pending: dict[str, Any], reply: str, message: pasted.Message, reach: Reach
    ) -> Route:
        call = SkillCall(**pending["draft"])
        if filled := replies.filled(call, pending, message, reach):
            return skill_calls.complete_or_ask(filled, reach)
        afresh = self.route(reply, reach)
        is_request = phrasing.is_request(message.request) and not isinstance(afresh, OffTopic)
        if is_request or isinstance(afresh, TaskStatus):
            return afresh
        if pending["missing"] == "question" and message.request:
            return skill_calls.complete_or_ask(call.given(question=message.request), reach)
        if pending["missing"] == "transcript" and len(reply[: pasted.HEAD].split()) >= 8:
            # Prose without speakers may be minutes, or may be addressed to the orchestrator.
            is_aside = captures.is_capturing(message.request) and not isinstance(afresh, Unsure)
            unsure = replace(call.given(transcript=reply), is_told=False)
            return afresh if is_aside else skill_calls.complete_or_ask(unsure, reach)
        is_unclear = isinstance(afresh, OffTopic) or len(message.request.split()) == 1
        is_short = len(message.request.split()) <= 3
        return skill_calls.complete_or_ask(call, reach) if is_unclear and is_short else afresh

    def _skill(self, pending: dict[str, Any], reply: str) -> str | None:
        options = pending["options"]
        skill: str | None = replies.chosen(reply, options) or skill_calls.titled(reply, options)
        if skill or phrasing.is_request(reply):
            return skill
        best = ranked(self._classifier().scores(phrasing.normalize(reply)))[0]
        return best if best in options and best in routes.READS else None

    def _classifier(self) -> Classifier:
        with self._fitting:
            if self._fitted is None:
                try:
                    self._fitted = Classifier(self._embedder)
                except Unavailable:
                    self._fitted = Classifier(None)
            return self._fitted
