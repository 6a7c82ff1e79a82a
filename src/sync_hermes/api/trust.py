"""Operations on delegation preferences, and on the recommendation that they lead to."""

from typing import Annotated, Literal

from pydantic import Field

from sync_hermes.api.access_rules import GATED_VIEW, PEOPLE, About, Rule
from sync_hermes.api.fields import AboutTeam, Input, Name, Output, Page, PersonHandle, Remark
from sync_hermes.api.operation import A2aSkill, Operation, Route
from sync_hermes.api.team_views import Listed, View, Viewer

MOST_DELEGATES = 10
MOST_CATEGORIES = 200
MOST_ROWS = 100_000

Category = Annotated[
    Name | None, Field(description="If left out, every category without a preference of its own.")
]


class TrustQuery(AboutTeam):
    category: Name | None = Field(None, description="The kind of decision.")
    question: Remark = Field("", description="Or the decision itself, whose kind is then found.")
    person: Viewer = None
    limit: Listed = 5


class Recommendation(Output):
    person: str
    basis: Literal["stated", "chain", "inferred"] = Field(
        description="Stated by the caller, stated by one whom they trust, or inferred."
    )
    why: str
    chain: list[str] = Field([], description="From the caller to this person, for a stated one.")
    count: int | None = Field(None, description="For an inferred one: agreements, or teammates.")
    out_of: int | None = None
    low: float | None = Field(None, description="With `high`, a 95% interval of that share.")
    high: float | None = None


class TrustRecommendation(View):
    category: str | None
    keeps: bool = Field(description="The caller has said that they decide this themselves.")
    recommendations: list[Recommendation] = Field(description="Stated ones first.")
    cycles: list[list[str]] = Field(description="Chains that lead back, where nobody would decide.")


class NewPreference(AboutTeam):
    category: Category = None
    delegates: list[PersonHandle] = Field(
        max_length=MOST_DELEGATES,
        description="Best first. Name yourself to keep the decision. An empty list removes the "
        "preference.",
    )
    person: Viewer = None


class Preference(Output):
    category: str | None
    delegates: list[str]


class PreferenceQuery(AboutTeam, Page):
    person: Viewer = None


class Preferences(Output):
    team: str
    person: str
    preferences: list[Preference]
    total: int


class PreferenceRow(Input):
    person: PersonHandle
    delegate: PersonHandle
    category: Category = None
    line: int | None = Field(None, ge=1, description="Where the row stood in its file, for errors.")


class NewPreferences(AboutTeam):
    rows: list[PreferenceRow] = Field(min_length=1, max_length=MOST_ROWS, description="Best first.")


class ImportedPreferences(Output):
    preferences: int = Field(description="A person and category counted once.")
    people: int


GET_TRUST_RECOMMENDATION = Operation(
    "get_trust_recommendation",
    "To whom the user could delegate a decision: their stated preferences, then inferred ones. It "
    "recommends, and delegates nothing.",
    TrustQuery,
    TrustRecommendation,
    GATED_VIEW,
    Route("GET", "/team/{team}/trust"),
    tool=True,
    skill=A2aSkill(
        "get_trust_recommendation",
        "To whom to delegate",
        "To whom could I delegate hiring decisions?",
    ),
)
SET_PREFERENCE = Operation(
    "set_delegation_preference",
    "Say to whom one would delegate one category of decisions.",
    NewPreference,
    Preference,
    Rule(PEOPLE, About.TEAM),
    Route("POST", "/team/{team}/preferences"),
    writes=True,
)
LIST_PREFERENCES = Operation(
    "list_delegation_preferences",
    "One's own delegation preferences in a team.",
    PreferenceQuery,
    Preferences,
    Rule(PEOPLE, About.TEAM),
    Route("GET", "/team/{team}/preferences"),
)
IMPORT_PREFERENCES = Operation(
    "import_delegation_preferences",
    "Set many preferences, all or none, for those whose choices the caller may record.",
    NewPreferences,
    ImportedPreferences,
    Rule(PEOPLE, About.TEAM),
    Route("POST", "/team/{team}/preferences/import", max_body=16 << 20),
    writes=True,
)

OPERATIONS = (GET_TRUST_RECOMMENDATION, SET_PREFERENCE, LIST_PREFERENCES, IMPORT_PREFERENCES)
