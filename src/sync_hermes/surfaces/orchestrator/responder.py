"""Works out which skill a request asks for, and calls the service with the caller's key."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import assert_never

from sync_hermes.api.a2a_tasks import GET_INQUIRY, GET_REACH, CallerReach, Json, Step, answer_parts
from sync_hermes.api.captures import CAPTURE_DECISION
from sync_hermes.api.decisions import QUERY_HISTORY
from sync_hermes.api.registry import A2A_SKILLS
from sync_hermes.api.skills import SUGGEST_UPDATE
from sync_hermes.core.errors import Conflict, Forbidden, Invalid, NotFound, TooLarge
from sync_hermes.core.text import listed, shorten
from sync_hermes.standalone.shared.secrets.redaction import without_keys
from sync_hermes.surfaces.orchestrator import routing, wording
from sync_hermes.surfaces.orchestrator.models import Answer, Request, Result
from sync_hermes.surfaces.orchestrator.reasoning import Reasoner
from sync_hermes.surfaces.orchestrator.routing.replies import declines
from sync_hermes.surfaces.orchestrator.service_client import CallerClient

OPEN_QUESTION = "open_question"  # Stands in for a skill's id when several skills answer together.

_REFUSALS = (Forbidden, NotFound, Conflict, TooLarge)
_CANDIDATES = 5
# A program may also call `SUGGEST_UPDATE`. It concerns no team, so the agent card omits it.
_CALLABLE = A2A_SKILLS | {SUGGEST_UPDATE.name: SUGGEST_UPDATE}


class SkillResponder:
    def __init__(self, router: routing.Router, reasoner: Reasoner) -> None:
        self._router, self._reasoner = router, reasoner

    async def respond(
        self,
        caller: CallerClient,
        request: Request,
        reach: CallerReach | None,
        pending: Json | None,
    ) -> Result:
        # Invalid arguments from a program raise an error. Those parsed from text reject the task.
        refusals = _REFUSALS if request.skill else (*_REFUSALS, Invalid)
        try:
            if request.skill and not pending:
                return await _call_skill(
                    caller, await _explicit_call(caller, request), request.attached
                )
            reach = reach or await caller.call(GET_REACH)
            if pending and declines(request.text):
                return Step(state="canceled", note="You said no, so nothing was done.")
            if pending and not await self.is_reply(request, reach, pending):
                return Step(state="input_required", note=pending["question"], pending=pending)
            if pending:
                request = replace(request, attached=request.attached or pending["attached"])
            if request.skill:
                return await _call_skill(
                    caller, await _explicit_call(caller, request), request.attached
                )
            route = await asyncio.to_thread(self._route, request, reach, pending)
            return await self._follow(caller, route, request, reach)
        except refusals as refusal:
            return Step(state="rejected", note=without_keys(str(refusal)))

    async def is_reply(self, request: Request, reach: CallerReach, pending: Json) -> bool:
        """Whether the request answers the pending question.

        It does if it declines, names the same skill again, or is routed differently with that
        question than without it.
        """
        if request.skill or declines(request.text):
            return not request.skill or pending["skill"] in (None, request.skill)
        afresh = await asyncio.to_thread(self._route, request, reach, None)
        if pending["skill"] and getattr(afresh, "skill", None) == pending["skill"]:
            return True
        return afresh != await asyncio.to_thread(self._route, request, reach, pending)

    def _route(self, request: Request, reach: CallerReach, pending: Json | None) -> routing.Route:
        today = datetime.now(UTC).date()
        has_file = bool(request.attached or (pending and pending["attached"]))
        known = routing.Reach(reach.person, reach.teams, today, has_file=has_file)
        if pending:
            return self._router.resume(pending["route"], request.text, known)
        return self._router.route(request.text, known)

    async def _follow(
        self, caller: CallerClient, route: routing.Route, request: Request, reach: CallerReach
    ) -> Result:
        match route:
            case routing.Routed():
                return await _call_skill(caller, route, request.attached)
            case routing.Unsure(skill=str(skill)) if (
                A2A_SKILLS[skill].writes and not reach.runs_a_team
            ):
                raise Forbidden("Only a team's admins capture meetings and tag outcomes.")
            case routing.Unsure():
                return await _ask_back(caller, route, request.attached)
            case routing.Open() if self._reasoner.is_ready:
                return partial(self._reason, caller, request.text, reach)
            case routing.Open():
                return await _call_each_skill(caller, route.parts)
            case routing.TaskStatus():
                return await _report(caller, route.id)
            case routing.OffTopic():
                return _offer(wording.OFF_TOPIC)
        assert_never(route)

    async def _reason(self, caller: CallerClient, question: str, reach: CallerReach) -> Step:
        reasoned = await self._reasoner.answer(caller, question, reach.person, reach.teams)
        answers = [{"skill": skill, "result": result} for skill, result in reasoned.used]
        text = f"{reasoned.text}\n\n{wording.model_notice([skill for skill, _ in reasoned.used])}"
        result = {"answers": answers, "by_model": True}
        return Step(state="completed", parts=answer_parts(text, OPEN_QUESTION, result))


async def _explicit_call(caller: CallerClient, request: Request) -> routing.Routed:
    assert request.skill
    if (operation := _CALLABLE.get(request.skill)) is None:
        raise Invalid(
            f"There is no skill '{shorten(request.skill)}'. The skills are {listed(A2A_SKILLS)}."
        )
    args = dict(request.args)
    if "team" in operation.input.model_fields and args.get("team") is None:
        teams = (await caller.call(GET_REACH)).teams
        if not teams:
            raise NotFound("You are in no team. An admin adds you with `team add-member`.")
        if len(teams) > 1:
            raise Invalid(f"Give `team` in args. Yours are {shorten(listed(teams), 500)}.")
        args["team"] = teams[0]
    return routing.Routed(request.skill, args)


async def _call_skill(
    caller: CallerClient, routed: routing.Routed, attached: Json
) -> Answer | Step:
    operation = _CALLABLE[routed.skill]
    if operation is CAPTURE_DECISION:
        return await _capture(caller, attached | routed.args)
    result = await caller.relay(operation, routed.args)
    text = f"{wording.for_reader(operation, result)}\n\n{routed.remark}".strip()
    return Answer(answer_parts(text, routed.skill, result))


async def _capture(caller: CallerClient, args: Json) -> Step:
    capture = await caller.call(CAPTURE_DECISION, **args)
    return Step.of_capture(capture, args["team"])


async def _call_each_skill(caller: CallerClient, reads: tuple[routing.Routed, ...]) -> Answer:
    if not reads:
        return _offer(wording.NO_MODEL)
    texts, answers = [], []
    for routed in reads:
        operation = A2A_SKILLS[routed.skill]
        assert not operation.writes, "a compound question only reads"
        result = await caller.relay(operation, routed.args)
        texts += [wording.for_reader(operation, result), routed.remark]
        answers.append({"skill": routed.skill, "result": result})
    text = "\n\n".join(filter(None, texts))
    return Answer(answer_parts(text, OPEN_QUESTION, {"answers": answers, "by_model": False}))


async def _ask_back(caller: CallerClient, unsure: routing.Unsure, attached: Json) -> Step:
    question, route = unsure.question, without_keys(unsure.pending)
    if wanted := unsure.decision_search:
        found = await caller.call(
            QUERY_HISTORY, team=wanted.team, search=wanted.search, limit=_CANDIDATES
        )
        question += f"\n{wording.candidates(found)}"
        route["options"] = [one.id for one in found.decisions]  # For a reply such as "the second".
    question = without_keys(question)
    pending = {"route": route, "attached": attached, "question": question, "skill": unsure.skill}
    return Step(state="input_required", note=question, pending=pending)


async def _report(caller: CallerClient, task_id: str) -> Answer:
    """Reports a task's status, for clients that can only send text and so cannot call GetTask."""
    a2a_task = await caller.call(GET_INQUIRY, id=task_id)
    result = {"task": a2a_task.id, "state": a2a_task.state}
    return Answer(a2a_task.parts or answer_parts(wording.task_status(a2a_task), None, result))


def _offer(opening: str) -> Answer:
    return Answer(answer_parts(wording.offer(opening), None, {"skills": list(A2A_SKILLS)}))
