"""A person's skills: versions, locks, and proposals to approve."""

from sync_hermes.api import skills as api
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit, path_to
from sync_hermes.surfaces.console.subjects import Subject


def _all(visit: Visit) -> Values:
    return {
        "skills": visit.call(api.LIST_SKILLS, **visit.paged(100)),
        "proposals": visit.call(api.LIST_PROPOSALS, **visit.paged(5, "proposals")),
    }


def _one(visit: Visit) -> Values:
    skill = visit.call(api.GET_SKILL, **visit.path)
    version = visit.asked("version")
    return {
        "skill": skill,
        "log": visit.call(api.GET_SKILL_LOG, **visit.path, **visit.paged(20)),
        "change": skill.version and visit.call(api.GET_SKILL_DIFF, **visit.path, **version),
        "proposals": visit.call(
            api.LIST_PROPOSALS, **visit.path, state="all", **visit.paged(5, "proposals")
        ),
    }


def _proposal(visit: Visit) -> Values:
    return {"proposal": visit.call(api.GET_PROPOSAL, **visit.path)}


def _to_skill(visit: Visit, _: object) -> str:
    return path_to("skills", visit.path["name"])


_PROPOSAL = Subject(
    "proposal",
    api.GET_PROPOSAL,
    api.Proposal,
    lambda one: {"its diff": one.diff, "its state": one.state},
    ("name", "id"),
)
_SKILL = Subject(
    "skill",
    api.GET_SKILL,
    api.SkillSummary,
    lambda one: {"its version": one.version, "its lock": one.locked, "its learning": one.learns},
    ("name",),
)
_REVIEW = {
    "approve": Action(
        api.APPROVE_PROPOSAL, "Approved. It reaches your agent by its next turn.", on=_PROPOSAL
    ),
    "reject": Action(api.REJECT_PROPOSAL, "The proposal is rejected.", on=_PROPOSAL),
}
_LOCKS = {
    "lock": Action(api.LOCK_SKILL, "Locked. An agent's change now needs your approval.", on=_SKILL),
    "unlock": Action(
        api.UNLOCK_SKILL, "Unlocked. An agent's changes apply, and are versioned.", on=_SKILL
    ),
}
_OF_ONE = {
    "rollback": Action(
        api.ROLL_BACK_SKILL, "Rolled back, as a new version.", then=_to_skill, on=_SKILL
    ),
    "learn": Action(api.SET_SKILL_LEARNING, "Saved.", on=_SKILL),
}

PAGES = (
    Page("/skills", "skills", _all, _REVIEW | _LOCKS),
    Page("/skills/{name}", "skill", _one, _REVIEW | _LOCKS | _OF_ONE),
    Page("/skills/{name}/proposals/{id}", "proposal", _proposal, _REVIEW),
)
