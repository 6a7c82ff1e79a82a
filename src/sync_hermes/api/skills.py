"""Operations on a person's skills: their versions, their locks, and proposals to change them."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sync_hermes.api.access_rules import ANYONE, PEOPLE, About, Rule
from sync_hermes.api.fields import AboutPerson, Line, Name, Output, Page, PathName, Remark
from sync_hermes.api.operation import Operation, Route

Version = Annotated[int, Field(ge=0, lt=2**31)]  # Version 0 is the skill before it existed.


class Author(StrEnum):
    PERSON = "person"
    AGENT = "agent"
    ORCHESTRATOR = "orchestrator"


class ProposalState(StrEnum):
    OPEN = "open"
    STALE = "stale"
    APPROVED = "approved"
    REJECTED = "rejected"


class SkillName(AboutPerson):
    name: PathName


class SkillChange(SkillName):
    files: dict[str, str] = Field({}, description="All of its text files, by path.")
    binary: dict[str, str] = Field({}, description="Its other files, in Base64.")
    executable: list[str] | None = Field(None, description="Paths. By default, as they are now.")
    delete: bool = Field(False, description="In place of files. A rollback brings it back.")
    reason: Remark = ""
    base_version: Version | None = Field(
        None,
        description="The version you edited. If the skill has changed since, nothing is applied.",
    )
    propose: bool = Field(False, description="Only propose it, even if the skill is unlocked.")
    as_agent: bool = Field(False, description="Treat it as an agent's, whatever the key.")
    adopt: bool = Field(False, description="If a version has these files, name it and add none.")
    category: PathName | None = Field(None, description="The folder that Hermes keeps it in.")

    @model_validator(mode="after")
    def _files_or_deletion(self) -> Self:
        if bool(self.files or self.binary) == self.delete:
            raise ValueError("give all of the skill's files, or else set delete")
        return self


class _Changed(Output):
    summary: str
    version: int | None = Field(None, description="If applied, the one that holds these files.")
    replaced: int | None = Field(None, description="The version before it, if it is a new one.")
    proposal: str | None = None
    diff: str


class SkillChanged(_Changed):
    status: Literal["applied", "proposed"]


class SkillSummary(Output):
    name: str
    version: int
    digest: str = Field(description="Of that version's files.")
    locked: bool
    deleted: bool
    learns: bool = Field(description="Suggestions are applied without asking, while unlocked.")
    category: str | None


class SkillFiles(Output):
    files: dict[str, str]
    binary: dict[str, str]
    executable: list[str]


class SkillInFull(SkillSummary, SkillFiles):
    pass


class SkillQuery(SkillName):
    version: Version | None = Field(None, description="By default the latest.")


class SkillsQuery(AboutPerson, Page):
    pass


class Skills(Output):
    owner: str = Field(description="Differs for each person and store.")
    skills: list[SkillSummary]
    total: int


class SkillLogQuery(SkillName, Page):
    pass


class SkillVersion(Output):
    version: int
    author: Author
    reason: str
    at: datetime
    changed: list[str] = Field(description="The paths.")
    deleted: bool
    restores: int | None = Field(description="For a rollback, the version that it restores.")
    proposal: str | None = Field(description="The approved proposal that this version came from.")


class SkillLog(Output):
    name: str
    versions: list[SkillVersion] = Field(description="Newest first.")
    total: int


class SkillDiffQuery(SkillQuery):
    against: Version | None = Field(None, description="By default the version before.")


class SkillDiff(Output):
    name: str
    version: int
    against: int
    diff: str = Field(description="Unified. A hidden character is shown as in `<U+200B>`.")


class Rollback(SkillName):
    version: Version
    reason: Remark = ""


class Learning(SkillName):
    learns: bool


class ProposalId(SkillName):
    id: PathName


class ProposalQuery(AboutPerson, Page):
    name: Name | None = Field(None, description="Only this skill's.")
    state: ProposalState | Literal["all"] = ProposalState.OPEN
    limit: int = Field(20, ge=1, le=100, description="How many to return.")


class Proposal(Output):
    id: str
    name: str
    state: ProposalState = Field(description="`stale` once the skill has a newer version.")
    base_version: int
    author: Author
    reason: str
    at: datetime
    changed: list[str]
    deletes: bool
    version: int | None = Field(description="The version that its approval created.")
    diff: str


class ProposalInFull(Proposal, SkillFiles):
    pass


class Proposals(Output):
    proposals: list[Proposal] = Field(description="Newest first.")
    total: int


class SuggestionQuery(AboutPerson):
    name: PathName = Field("sync-profile", description="The skill to update.")
    dry_run: bool = Field(False, description="Only show it.")


class Lesson(Output):
    rule: Line = Field(description="As it goes into the skill.")
    evidence: str


class Suggestion(_Changed):
    status: Literal["applied", "proposed", "none", "dry_run"]
    lessons: list[Lesson]


_OWN = Rule(ANYONE, About.PERSON)
_PERSONS_ALONE = Rule(PEOPLE, About.PERSON)

LIST_SKILLS = Operation(
    "list_skills",
    "The user's tracked skills, and which are locked.",
    SkillsQuery,
    Skills,
    _OWN,
    Route("GET", "/skills"),
    tool=True,
)
GET_SKILL = Operation(
    "get_skill",
    "A skill's files, now or at any version.",
    SkillQuery,
    SkillInFull,
    _OWN,
    Route("GET", "/skills/{name}"),
    tool=True,
)
PUT_SKILL = Operation(
    "put_skill",
    "Change or create a skill. An agent's change to a locked one only becomes a proposal.",
    SkillChange,
    SkillChanged,
    _OWN,
    Route("PUT", "/skills/{name}", max_body=64 << 20),
    tool=True,
    writes=True,
)
GET_SKILL_LOG = Operation(
    "get_skill_log",
    "A skill's versions, each with its author, reason and time.",
    SkillLogQuery,
    SkillLog,
    _OWN,
    Route("GET", "/skills/{name}/versions"),
)
GET_SKILL_DIFF = Operation(
    "get_skill_diff",
    "What a version changed, or how two versions differ.",
    SkillDiffQuery,
    SkillDiff,
    _OWN,
    Route("GET", "/skills/{name}/diff"),
)
LOCK_SKILL = Operation(
    "lock_skill",
    "Lock a skill, so that no agent can change it.",
    SkillName,
    SkillSummary,
    _PERSONS_ALONE,
    Route("POST", "/skills/{name}/lock"),
    writes=True,
)
UNLOCK_SKILL = Operation(
    "unlock_skill",
    "Let agents change a skill again. Its proposals still need approval.",
    SkillName,
    SkillSummary,
    _PERSONS_ALONE,
    Route("POST", "/skills/{name}/unlock"),
    writes=True,
)
ROLL_BACK_SKILL = Operation(
    "roll_back_skill",
    "Restore a version byte for byte, as a new version.",
    Rollback,
    SkillChanged,
    _PERSONS_ALONE,
    Route("POST", "/skills/{name}/rollback"),
    writes=True,
)
SET_SKILL_LEARNING = Operation(
    "set_skill_learning",
    "Say whether suggestions for a skill are applied without asking.",
    Learning,
    SkillSummary,
    _PERSONS_ALONE,
    Route("POST", "/skills/{name}/learning"),
    writes=True,
)
LIST_PROPOSALS = Operation(
    "list_skill_proposals",
    "Changes that wait for a person, each with its diff.",
    ProposalQuery,
    Proposals,
    _OWN,
    Route("GET", "/skill-proposals"),
)
GET_PROPOSAL = Operation(
    "get_skill_proposal",
    "One proposal, with its files. Those of a stale or rejected one are kept too.",
    ProposalId,
    ProposalInFull,
    _OWN,
    Route("GET", "/skills/{name}/proposals/{id}"),
)
APPROVE_PROPOSAL = Operation(
    "approve_skill_proposal",
    "Apply exactly the proposal's diff, unless the skill has changed since.",
    ProposalId,
    SkillChanged,
    _PERSONS_ALONE,
    Route("POST", "/skills/{name}/proposals/{id}/approve"),
    writes=True,
)
REJECT_PROPOSAL = Operation(
    "reject_skill_proposal",
    "Turn a proposal down.",
    ProposalId,
    Proposal,
    _PERSONS_ALONE,
    Route("POST", "/skills/{name}/proposals/{id}/reject"),
    writes=True,
)
SUGGEST_UPDATE = Operation(
    "suggest_skill_update",
    "Recommend an update to a skill, from the user's feedback and changes in their profile.",
    SuggestionQuery,
    Suggestion,
    _OWN,
    Route("POST", "/skills/{name}/suggest"),
    tool=True,
    writes=True,
)

OPERATIONS = (
    LIST_SKILLS,
    GET_SKILL,
    PUT_SKILL,
    GET_SKILL_LOG,
    GET_SKILL_DIFF,
    LOCK_SKILL,
    UNLOCK_SKILL,
    ROLL_BACK_SKILL,
    SET_SKILL_LEARNING,
    LIST_PROPOSALS,
    GET_PROPOSAL,
    APPROVE_PROPOSAL,
    REJECT_PROPOSAL,
    SUGGEST_UPDATE,
)
