"""From a request to its route."""

from typing import Any

from sync_hermes.api.registry import A2A_SKILLS
from sync_hermes.language.embedder import Embedder
from sync_hermes.orchestrator.routing import routes
from sync_hermes.orchestrator.routing.routes import OffTopic, Reach, Route, Routed


class Router:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def warm(self) -> None:
        self._embedder.embed(["warm"])

    def route(self, text: str, reach: Reach) -> Route:
        examples = [one.skill for one in A2A_SKILLS.values() if one.skill]
        vectors = self._embedder.embed([text, *(one.example for one in examples)])
        likeness = vectors[1:] @ vectors[0]
        skill = examples[int(likeness.argmax())].id
        if likeness.max() < 0.4 or skill in routes.WRITES or not reach.teams:
            return OffTopic()
        args = {} if skill in (routes.PROFILE, routes.LIFT) else {"team": reach.teams[0]}
        if skill == routes.RELEVANT_VOICES:
            args["question"] = text[:1000]
        return Routed(skill, args)

    def resume(self, pending: dict[str, Any], reply: str, reach: Reach) -> Route:
        return self.route(reply, reach)
