"""From a request to its route."""

import threading
from dataclasses import replace
from typing import Any

from sync_hermes.core.errors import Unavailable
from sync_hermes.language.embedder import Embedder
from sync_hermes.orchestrator.routing import capturing, drafts, pasted, replies, routes, wording
from sync_hermes.orchestrator.routing.classifier import Classifier, ranked
from sync_hermes.orchestrator.routing.drafts import Draft
from sync_hermes.orchestrator.routing.names import for_team
from sync_hermes.orchestrator.routing.request import Request
from sync_hermes.orchestrator.routing.routes import OffTopic, Reach, Route, TaskStatus, Unsure

_TASK_ID = wording.pattern(r"(?<![\w/-])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")
_ASKS_AFTER = wording.pattern(r"\b(?:task|status|progress|done|finished|going|job)\b|^\W*$")


class Router:
    """Safe to share between threads."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._fitting = threading.Lock()
        self._fitted: Classifier | None = None

    def warm(self) -> None:
        """Does now what the first request would otherwise wait for."""
        self._classifier()

    def route(self, text: str, reach: Reach) -> Route:
        message = pasted.read(text)
        task = _TASK_ID.search(message.request)
        if task and not message.pasted and _ASKS_AFTER.search(_TASK_ID.sub("", message.request)):
            return TaskStatus(task[0].lower())
        return Request(message, reach).route(self._classifier())

    def resume(self, pending: dict[str, Any], reply: str, reach: Reach) -> Route:
        """Where a decision was asked for, `pending["options"]` may list the ids that were shown.

        "The second" is then understood. A number is always an id.
        """
        message = pasted.read(reply)
        if not message.pasted and replies.declines(message.request):
            return OffTopic()
        if "draft" in pending:
            return self._resume_draft(pending, reply, message, reach)
        if pending["missing"] == "team" and (team := replies.team_of(message.request, reach)):
            return self.route(for_team(team, pending["request"]), reach)
        if pending["missing"] == "skill" and (skill := self._skill(pending, message.request)):
            return Request(pasted.read(pending["request"]), reach).read(skill)
        return self.route(reply, reach)

    def _resume_draft(
        self, pending: dict[str, Any], reply: str, message: pasted.Message, reach: Reach
    ) -> Route:
        draft = Draft(**pending["draft"])
        if filled := replies.filled(draft, pending, message, reach):
            return drafts.settle(filled, reach)
        afresh = self.route(reply, reach)
        is_request = wording.is_request(message.request) and not isinstance(afresh, OffTopic)
        if is_request or isinstance(afresh, TaskStatus):
            return afresh
        if pending["missing"] == "question" and message.request:
            return drafts.settle(draft.given(question=message.request), reach)
        if pending["missing"] == "transcript" and len(reply[: pasted.HEAD].split()) >= 8:
            # Prose with no speakers may be minutes, or may be talk to the orchestrator.
            is_aside = capturing.is_capturing(message.request) and not isinstance(afresh, Unsure)
            unsure = replace(draft.given(transcript=reply), is_told=False)
            return afresh if is_aside else drafts.settle(unsure, reach)
        is_unclear = isinstance(afresh, OffTopic) or len(message.request.split()) == 1
        is_short = len(message.request.split()) <= 3
        return drafts.settle(draft, reach) if is_unclear and is_short else afresh

    def _skill(self, pending: dict[str, Any], reply: str) -> str | None:
        options = pending["options"]
        skill: str | None = replies.chosen(reply, options) or drafts.titled(reply, options)
        if skill or wording.is_request(reply):
            return skill
        best = ranked(self._classifier().scores(wording.plain(reply)))[0]
        return best if best in options and best in routes.READS else None

    def _classifier(self) -> Classifier:
        with self._fitting:
            if self._fitted is None:
                try:
                    self._fitted = Classifier(self._embedder)
                except Unavailable:
                    self._fitted = Classifier(None)
            return self._fitted
