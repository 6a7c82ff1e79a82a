"""Operations on how a team decides. Their replies hold counts and patterns, and nobody's words."""

import re
from typing import Annotated, Self

from pydantic import Field, model_validator

from sync_hermes.api.access_rules import GATED_VIEW, TEAM_VIEW
from sync_hermes.api.fields import AboutTeam, EditionTime, Line, Name, Output, PersonHandle
from sync_hermes.api.operation import A2aSkill, Operation, Route

MOST_LISTED = 200

Listed = Annotated[int, Field(ge=1, le=MOST_LISTED, description="How long each list may be.")]
Viewer = Annotated[
    PersonHandle | None, Field(description="For the operator: whose view. A key has its own.")
]


class ViewQuery(AboutTeam):
    category: Name | None = Field(None, description="Only this category's scenarios.")
    quarter: Name | None = Field(
        None,
        description="Or only those first answered in this quarter, such as 2025-Q3.",
    )
    limit: Listed = 10

    @model_validator(mode="after")
    def _one_filter(self) -> Self:
        if self.quarter and not re.fullmatch(r"[0-9]{4}-?[Qq][1-4]", self.quarter):
            raise ValueError("write the quarter as in 2025-Q3; no shorter time can be asked about")
        if self.category and self.quarter:
            raise ValueError("give a category or a quarter: together they could isolate a vote")
        return self


class OwnViewQuery(ViewQuery):
    person: Viewer = None


class View(Output):
    team: str
    summary: str = Field(description="The answer in brief, to be repeated as it is.")
    people: int = Field(description="Those whose choices it rests on.")
    scenarios: int
    as_of: EditionTime = None


class FilteredView(View):
    categories: list[str] = Field(description="Those large enough to filter by.")
    quarters: list[str]


class Pair(Output):
    people: list[str]
    shared: int = Field(description="Scenarios that both answered, passes included.")
    agreed: int
    expected: float = Field(description="Agreements that any two teammates would have there.")
    alignment: float = Field(description="-1 never agree, 0 as expected by chance, 1 always.")
    low: float = Field(description="With `high`, a 95% interval.")
    high: float
    beyond_chance: bool = Field(description="Allowing for how many pairs were compared.")


class Alignment(FilteredView):
    pairs: int = Field(description="Those with five or more shared scenarios.")
    most_aligned: list[Pair]
    most_divergent: list[Pair]
    most_like_you: list[Pair] = Field([], description="The pairs of the key's own person.")


class MapCell(Output):
    x: int = Field(description="With `y`, its place in the grid, from 0.")
    y: int
    people: int = Field(description="Three or more. Smaller groups are counted in a nearby cell.")
    camp: str | None = Field(description="The camp of most people in it, if camps are stable.")


class AlignmentMap(FilteredView):
    """Up to 12 people are shown as pairs. More are shown as cells, which name nobody."""

    names: list[str] = Field(
        [], description="Ordered so that people who choose alike are adjacent."
    )
    pairs: list[Pair] = Field([], description="All with five or more shared scenarios.")
    grid: int = Field(0, description="Cells on each side. 0 where there are none.")
    cells: list[MapCell] = Field([], description="Along the two main axes of how people vote.")
    placed: int = Field(
        0,
        description="The people in the cells. To be placed, a person must have taken a side five "
        "times.",
    )
    explained: list[float] = Field([], description="Each axis's share of the variance.")
    you: list[float] | None = Field(
        None, description="The x and y of the viewer's own cell, at its middle: 2.5 is in cell 2."
    )


class Voice(Output):
    person: str
    citations: int = Field(description="Times another cited them for changing their mind.")
    cited_by: int = Field(description="How many people say so.")
    share: float = Field(description="Of all citations.")
    low: float = Field(description="With `high`, a 95% interval of that share.")
    high: float
    participation: float = Field(description="Their share of all choices.")
    beyond_chance: bool = Field(description="Cited more than their participation explains.")


class Unheard(Output):
    person: str
    choices: int
    expected_citations: float = Field(
        description="From participation. If under 3, no citation means little."
    )


class Concentration(Output):
    top_share: float
    effective_voices: float = Field(
        description="The number of equal voices with this concentration."
    )
    gini: float = Field(description="Of citations among all who took part: 0 is equal.")


class VoiceEquity(FilteredView):
    citations: int
    unnamed_citations: int = Field(description="Of non-members, or people who opted out.")
    voices: list[Voice]
    concentration: Concentration | None = Field(description="Among the team's own people.")
    never_cited_count: int
    never_cited: list[Unheard] = Field(description="The most active first.")


class SideSignal(Output):
    side: str = Field(description="An option, or a camp.")
    signal: str
    people: int = Field(description="On that side, those who cite it.")
    out_of: int = Field(description="On that side, those with a readable reason.")
    others: int = Field(description="The same two counts for the other sides.")
    others_out_of: int
    here: bool = Field(description="If false, from their reasons in all scenarios.")


class FaultLine(Output):
    scenario: str
    question: str
    counts: dict[str, int] = Field(description="Every option taken, passes too.")
    sides: dict[str, int] = Field({}, description="By size. Agree includes Strongly agree.")
    passes: list[str] = Field([], description="Options that are not a side.")
    dissent: float = Field(description="Of those who took a side, the share not on the largest.")
    low: float = Field(description="With `high`, a 95% interval.")
    high: float
    signals: list[SideSignal] = Field(description="Those that set a side apart, beyond chance.")


class CommonGround(Output):
    scenario: str
    question: str
    counts: dict[str, int]
    option: str = Field(description="The side. For several options, such as `4 or 5`.")
    support: float = Field(description="Its share of those who took a side.")
    low: float = Field(description="With `high`, a 95% interval.")
    high: float


class Position(Output):
    scenario: str
    question: str
    option: str
    votes: int = Field(description="The camp's votes for it.")
    out_of: int
    others: int = Field(description="Other camps' votes for it.")
    others_out_of: int


class Camp(Output):
    name: str = Field(description="A letter, by size. Members are never listed.")
    people: int
    positions: list[Position] = Field(description="Where it differs most. Empty under 3 people.")
    signals: list[SideSignal]


class FaultLines(FilteredView):
    total: int
    fault_lines: list[FaultLine] = Field(description="Most divisive first.")
    common_ground: list[CommonGround]
    camps: list[Camp] = Field(description="Empty unless beyond chance and stable.")
    stability: float | None = Field(
        description="How alike camps come out from two halves of the scenarios: 1 is the same."
    )
    your_camp: str | None = None


class VoicesQuery(AboutTeam):
    question: Line = Field(description="The decision at hand.")
    limit: Listed = 5


class RelevantVoice(Output):
    person: str
    why: str
    relevance: float = Field(description="From 0 to 1. A ranking, not a probability.")
    signal: str | None = Field(description="The one for which they are suggested.")
    reasons: int = Field(description="Their reasons in this team that cite it.")
    out_of: int = Field(description="Those in which any signal could be read.")
    low: float | None = Field(description="With `high`, a 95% interval of that share.")
    high: float | None
    like_scenarios: int = Field(description="How many they answered.")
    counterweight: bool = Field(description="Likely to see this decision otherwise.")


class RelevantVoices(View):
    calls_for: list[str] = Field(description="The signals that the question seems to turn on.")
    like_scenarios: int
    voices: list[RelevantVoice]


GET_TEAM_ALIGNMENT = Operation(
    "get_team_alignment",
    "Who in a team chooses alike and who differently, beyond chance agreement, and who is most "
    "like the user.",
    OwnViewQuery,
    Alignment,
    TEAM_VIEW,
    Route("GET", "/team/{team}/alignment"),
    tool=True,
    skill=A2aSkill(
        "get_team_alignment", "Who chooses alike", "Who in the team agrees most with whom?"
    ),
)
GET_ALIGNMENT_MAP = Operation(
    "get_alignment_map",
    "A team at a glance: every pair of a small one, or where the people of a large one gather.",
    OwnViewQuery,
    AlignmentMap,
    TEAM_VIEW,
    Route("GET", "/team/{team}/alignment-map"),
)
GET_VOICE_EQUITY = Operation(
    "get_voice_equity",
    "Who in a team changes minds, how concentrated that is, and who is never heard.",
    ViewQuery,
    VoiceEquity,
    TEAM_VIEW,
    Route("GET", "/team/{team}/voice"),
    tool=True,
    skill=A2aSkill(
        "get_voice_equity", "Who changes minds", "Whose voice carries, and who is never heard?"
    ),
)
GET_FAULT_LINES = Operation(
    "get_fault_lines",
    "Where a team splits: its divisive scenarios, camps, what sets sides apart, common ground.",
    OwnViewQuery,
    FaultLines,
    TEAM_VIEW,
    Route("GET", "/team/{team}/fault-lines"),
    tool=True,
    skill=A2aSkill("get_fault_lines", "Where the team splits", "Where does our team split?"),
)
FIND_RELEVANT_VOICES = Operation(
    "find_relevant_voices",
    "Who in a team should weigh in on one decision, and why. A suggestion for this decision only, "
    "never a role to remember.",
    VoicesQuery,
    RelevantVoices,
    GATED_VIEW,
    Route("GET", "/team/{team}/relevant-voices"),
    tool=True,
    skill=A2aSkill(
        "find_relevant_voices", "Who should weigh in", "Who should weigh in on the travel budget?"
    ),
)

OPERATIONS = (
    GET_TEAM_ALIGNMENT,
    GET_ALIGNMENT_MAP,
    GET_VOICE_EQUITY,
    GET_FAULT_LINES,
    FIND_RELEVANT_VOICES,
)
