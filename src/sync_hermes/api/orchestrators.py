"""Operations on a tenant's orchestrators, each of which is a service key and an address."""

from datetime import datetime

from pydantic import Field

from sync_hermes.api.access import KeyId
from sync_hermes.api.access_rules import OPERATOR, About, Rule
from sync_hermes.api.fields import Input, Line, Name, Output
from sync_hermes.api.operation import Operation


class NewOrchestrator(Input):
    url: Line = Field(description="Where agents reach it.")
    replaces: Name | None = Field(None, description="The id of a service key to revoke with this.")


class Orchestrator(Output):
    id: str
    url: str
    created_at: datetime
    revoked_at: datetime | None


class IssuedOrchestrator(Orchestrator):
    key: str = Field(description="Shown this once. Only its hash is stored.")


class Orchestrators(Output):
    orchestrators: list[Orchestrator] = Field(description="The latest 100, live ones first.")


_OPERATOR = Rule(OPERATOR, About.CALLER)

REGISTER_ORCHESTRATOR = Operation(
    "register_orchestrator",
    "Make a service key. While the tenant has one, agents must make some calls through the "
    "orchestrator.",
    NewOrchestrator,
    IssuedOrchestrator,
    _OPERATOR,
    writes=True,
)
LIST_ORCHESTRATORS = Operation(
    "list_orchestrators",
    "The tenant's service keys, and their addresses.",
    Input,
    Orchestrators,
    _OPERATOR,
)
REVOKE_ORCHESTRATOR = Operation(
    "revoke_orchestrator",
    "Revoke a service key. Once none is left, agents can make those calls directly again.",
    KeyId,
    Orchestrator,
    _OPERATOR,
    writes=True,
)

OPERATIONS = (REGISTER_ORCHESTRATOR, LIST_ORCHESTRATORS, REVOKE_ORCHESTRATOR)
