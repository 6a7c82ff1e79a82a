"""An operation, defined once. Routes, tools, permissions and the reference derive from it."""

from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeVar

from sync_hermes.api.access_rules import Rule
from sync_hermes.api.fields import Input, Output

PREFIX = "/api/agent/v1"
MCP_PATH = f"{PREFIX}/mcp"
SERVICE_KEY_HEADER = "X-Sync-Service-Key"
MCP_STATUS = "sync-hermes/status"  # In a refused tool call's `_meta`: the status that REST gives.

In = TypeVar("In", bound=Input)
Out = TypeVar("Out", bound=Output)


class Route(NamedTuple):
    method: Literal["GET", "POST", "PUT", "DELETE"]
    path: str  # Under PREFIX. A `{name}` in it is the argument of that name.
    max_body: int = 1 << 20
    seconds: int | None = None  # How long a client should wait, if longer than it usually does.

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PUT")

    @property
    def path_arguments(self) -> list[str]:
        return [part[1:-1] for part in self.path.split("/") if part.startswith("{")]


class A2aSkill(NamedTuple):
    """How the orchestrator's card offers an operation."""

    id: str
    title: str
    example: str  # A request in plain words.


@dataclass(frozen=True, eq=False)
class Operation(Generic[In, Out]):
    name: str
    summary: str  # Some hosts show a model only the first 60 characters.
    input: type[In]
    output: type[Out]
    rule: Rule
    route: Route | None = None
    tool: bool = False
    writes: bool = False
    # Without arguments it is a simple look-up, so such calls can share a query and a commit.
    quick: bool = False
    skill: A2aSkill | None = None
    unpacks: bool = False  # It reads a file that may be compressed, so a small body can be costly.
    # The orchestrator calls it to record work that is already done. A refusal would lose that
    # record, so such a call is allowed up to twice the key's rate limit.
    follow_up: bool = False

    @property
    def tool_name(self) -> str:
        return f"sync_{self.name}"
