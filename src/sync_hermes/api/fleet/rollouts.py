"""Operations on runtime manifests, and on rolling them out to a fleet's agents."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field, StringConstraints

from sync_hermes.api.fields import AboutTeam, Input, Line, Output, Page
from sync_hermes.api.fleet.roster import ADMINS, MEMBERS, Label, Word
from sync_hermes.api.operation import Operation, Route

Hash = Annotated[
    str,
    StringConstraints(to_lower=True, pattern="^[0-9a-fA-F]{8,64}$"),
    Field(description="A manifest's SHA-256, or its first eight characters or more."),
]


class PinnedSkill(Input):
    files: dict[str, str] = Field({})
    binary: dict[str, str] = Field({}, description="In Base64.")
    executable: list[str] = Field([])


class NewManifest(AboutTeam):
    hermes_version: Word
    model: Word | None = Field(None, description="For each agent that names none of its own.")
    skills: Annotated[dict[Label, PinnedSkill], Field(max_length=200)] = Field({})
    rules: Annotated[str, Field(max_length=1 << 20)] | None = Field(None, description="rules.yaml")


class Pins(Output):
    """What a manifest pins. Its hash is the hash of these fields, as JSON with sorted keys."""

    hermes_version: str
    model: str | None
    skills: dict[str, str]
    rules: str | None


class RuntimeManifest(Output):
    sha256: str
    pins: Pins
    created_at: datetime
    passed: bool | None = Field(description="Whether it passed its latest evaluation.")
    evaluation: str | None = Field(description="Where that evaluation's result is.")


class ManifestInFull(RuntimeManifest):
    skills: dict[str, PinnedSkill]
    rules: str | None


class ManifestName(AboutTeam):
    sha256: Hash


class ManifestQuery(AboutTeam, Page):
    pass


class RuntimeManifests(Output):
    manifests: list[RuntimeManifest]
    total: int


class ManifestEvaluation(ManifestName):
    passed: bool
    uri: Line = Field(description="Where the result is. We never fetch it.")


class RolloutState(StrEnum):
    CANARY = "canary"
    SPREADING = "spreading"
    COMPLETED = "completed"
    ROLLED_BACK = "rolled_back"


class NewRollout(ManifestName):
    canary: Label = Field(description="The agent that gets it first.")
    needs_evaluation: bool = False


class Pause(AboutTeam):
    paused: bool


class Rollout(Output):
    id: int
    manifest: str
    previous: str | None
    canary: str
    needs_evaluation: bool
    state: RolloutState
    paused: bool
    why: str | None = Field(description="Why it was rolled back.")
    rescue: str | None
    running_it: int = Field(description="How many agents are healthy on it.")
    changed_at: datetime


_MANIFESTS, _ROLLOUT = "/team/{team}/fleet/manifests", "/team/{team}/fleet/rollout"

CREATE_MANIFEST = Operation(
    "create_manifest",
    "Pin Hermes's version, a model, skills and rules under one hash.",
    NewManifest,
    RuntimeManifest,
    ADMINS,
    Route("POST", _MANIFESTS, max_body=64 << 20),
    writes=True,
)
LIST_MANIFESTS = Operation(
    "list_manifests",
    "A team's manifests, newest first.",
    ManifestQuery,
    RuntimeManifests,
    MEMBERS,
    Route("GET", _MANIFESTS),
)
GET_MANIFEST = Operation(
    "get_manifest",
    "A manifest, with the files that it pins.",
    ManifestName,
    ManifestInFull,
    MEMBERS,
    Route("GET", _MANIFESTS + "/{sha256}"),
)
EVALUATE_MANIFEST = Operation(
    "evaluate_manifest",
    "Record whether that exact manifest passed your evaluation.",
    ManifestEvaluation,
    RuntimeManifest,
    ADMINS,
    Route("POST", _MANIFESTS + "/{sha256}/evaluation"),
    writes=True,
)
START_ROLLOUT = Operation(
    "start_rollout",
    "Send a manifest to one agent, the canary.",
    NewRollout,
    Rollout,
    ADMINS,
    Route("POST", _ROLLOUT),
    writes=True,
)
PROMOTE_ROLLOUT = Operation(
    "promote_rollout",
    "Send the manifest to all agents, if the canary is healthy on that exact manifest.",
    AboutTeam,
    Rollout,
    ADMINS,
    Route("POST", _ROLLOUT + "/promote"),
    writes=True,
)
PAUSE_ROLLOUT = Operation(
    "pause_rollout",
    "Pause a rollout, so that no further agent switches, or resume it.",
    Pause,
    Rollout,
    ADMINS,
    Route("POST", _ROLLOUT + "/pause"),
    writes=True,
)
ROLL_BACK_ROLLOUT = Operation(
    "roll_back_rollout",
    "Put every agent back on the manifest from before the latest rollout.",
    AboutTeam,
    Rollout,
    ADMINS,
    Route("POST", _ROLLOUT + "/rollback"),
    writes=True,
)

OPERATIONS = (
    CREATE_MANIFEST,
    LIST_MANIFESTS,
    GET_MANIFEST,
    EVALUATE_MANIFEST,
    START_ROLLOUT,
    PROMOTE_ROLLOUT,
    PAUSE_ROLLOUT,
    ROLL_BACK_ROLLOUT,
)
