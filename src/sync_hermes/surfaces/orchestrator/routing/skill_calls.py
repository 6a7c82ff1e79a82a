"""A skill call with the arguments known so far, and the question that asks for the next one."""

from dataclasses import asdict, dataclass, replace

from sync_hermes.api.registry import A2A_SKILLS
from sync_hermes.core.text import shorten
from sync_hermes.surfaces.orchestrator.routing import routes
from sync_hermes.surfaces.orchestrator.routing.names import for_team
from sync_hermes.surfaces.orchestrator.routing.routes import (
    Args,
    DecisionSearch,
    Missing,
    Reach,
    Routed,
    Unsure,
)

_CARDS = {name: operation.skill for name, operation in A2A_SKILLS.items() if operation.skill}
_LONGEST_REPEATED = 300


@dataclass(frozen=True)
class SkillCall:
    skill: str
    args: Args
    remark: str = ""
    request: str = ""  # For a read: the request's text, to quote in a question.
    is_told: bool = True  # For a write: whether the caller clearly asked for it.
    search: str = ""  # For an outcome tag: how the caller described the decision.

    def given(self, **args: object) -> "SkillCall":
        return replace(self, args=self.args | args)


def complete_or_ask(call: SkillCall, reach: Reach) -> Routed | Unsure:
    """Returns the call if it is complete, or else a question about its first missing argument."""
    missing = _missing(call, reach)
    if missing is None:
        return Routed(call.skill, call.args, call.remark)
    question = f"{_question(missing, call, reach)} {_instead(_sentence(call, reach))}"
    search = DecisionSearch(call.args["team"], call.search) if missing == "id" else None
    return Unsure(question, {"missing": missing, "draft": asdict(call)}, search, call.skill)


def which_skill(skills: list[str], request: str, team: str | None) -> Unsure:
    titles = " or ".join(f'({at}) "{_CARDS[one].title}"' for at, one in enumerate(skills, 1))
    examples = (_CARDS[one].example for one in skills)
    shown = '" or "'.join(for_team(team, one) if team else one for one in examples)
    pending = {"missing": "skill", "options": skills, "request": request}
    return Unsure(f"Do you mean {titles}? {_instead(shown)}", pending)


def which_team(request: str, reach: Reach) -> Unsure:
    """Asks which team is meant, for a question that has no single skill."""
    shown = for_team(_any_team(reach), shorten(request, _LONGEST_REPEATED))
    pending = {"missing": "team", "request": request}
    return Unsure(f"{_team_question(reach)} {_instead(shown)}", pending)


def titled(reply: str, skills: list[str]) -> str | None:
    title = reply.strip(' ".').lower()
    return next((one for one in skills if title in (one, _CARDS[one].title.lower())), None)


def needs_team(skill: str) -> bool:
    return "team" in A2A_SKILLS[skill].input.model_fields


def _missing(call: SkillCall, reach: Reach) -> Missing | None:
    skill, args = call.skill, call.args
    needed: dict[Missing, bool] = {
        "team": needs_team(skill),
        "question": skill == routes.RELEVANT_VOICES,
        "id": skill == routes.TAG,
        "outcome": skill == routes.TAG,
        "transcript": skill == routes.CAPTURE and not reach.has_file and "url" not in args,
        "consent": not call.is_told,
    }
    return next(
        (name for name, is_needed in needed.items() if is_needed and name not in args), None
    )


def _question(missing: Missing, call: SkillCall, reach: Reach) -> str:
    if missing == "consent":
        outcome = call.args.get("outcome", "").replace("_", " ")
        tag = f"tag decision {call.args.get('id')} as {outcome}"
        deed = tag if call.skill == routes.TAG else "capture this meeting's decisions"
        return f"Nothing is recorded yet. Shall I {deed} in team {call.args['team']}?"
    return {
        "team": _team_question(reach),
        "question": "What is the decision about?",
        "id": "Which one decision, by its number?",
        "outcome": "How did it turn out: good, mixed, bad or too early?",
        "transcript": "Which meeting? I need its transcript, pasted or attached, or a Fathom link.",
    }[missing]


def _team_question(reach: Reach) -> str:
    if not reach.teams:
        return "Which team? You are not a member of any."
    return f"Which team: {' or '.join(reach.teams)}?"


def _sentence(call: SkillCall, reach: Reach) -> str:
    """Returns an example of a complete request.

    Capitals mark the values that a write still needs.
    """
    args = call.args
    if call.skill == routes.TAG:
        outcome = args.get("outcome", "OUTCOME").replace("_", " ")
        sentence = f"Tag decision {args.get('id', 'NUMBER')} as {outcome}."
    elif call.skill == routes.CAPTURE:
        source = "the attached file." if reach.has_file else "this transcript: TRANSCRIPT"
        sentence = f"Capture the decisions in {'this call: LINK' if 'url' in args else source}"
    elif call.skill == routes.RELEVANT_VOICES and args.get("question"):
        sentence = f"Who should weigh in on {shorten(args['question'], _LONGEST_REPEATED)}?"
    elif call.skill != routes.RELEVANT_VOICES and 0 < len(call.request) <= _LONGEST_REPEATED:
        sentence = call.request
    else:
        sentence = _CARDS[call.skill].example
    return for_team(args.get("team") or _any_team(reach), sentence)


def _any_team(reach: Reach) -> str:
    return reach.teams[0] if reach.teams else "TEAM"


def _instead(sentence: str) -> str:
    return f'Answer here, or send a whole request such as: "{sentence}"'
