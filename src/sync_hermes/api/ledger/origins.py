"""Where a task came from. We record that provenance, and nothing of the conversation."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from sync_hermes.api.access_rules import ANY_KEY, ANYONE, About, Rule, Scope
from sync_hermes.api.fields import Input, Name, Output, Page, PathName
from sync_hermes.api.operation import Operation, Route

# A reference is short and has no spaces, so that it cannot carry a conversation's text.
Reference = Annotated[str, StringConstraints(pattern=r"^[!-~]{1,200}$")]


def _web_address(url: str) -> str:
    if not (re.fullmatch(r"https?://[^\s/@]+(/\S*)?", url) and url.isprintable()):
        raise ValueError("give the whole address, from https://, with no login in it")
    return url


class HermesInteraction(Input):
    type: Literal["hermes_interaction"] = "hermes_interaction"
    tenant_id: Name = Field(description="The tenant's handle.")
    user_id: Name = Field(description="The person's handle.")
    hermes_instance_id: Reference
    persona_id: Reference
    platform_binding_id: Reference | None = Field(None, description="Null outside a chat platform.")
    conversation_ref: Reference = Field(description="Hermes's own id of the conversation.")


class ExternalIssue(Input):
    type: Literal["external_issue"] = "external_issue"
    url: Annotated[str, StringConstraints(max_length=2_000), AfterValidator(_web_address)]


Origin = Annotated[HermesInteraction | ExternalIssue, Field(discriminator="type")]


class MemoryBoundary(Output):
    """Who is authoritative for what."""

    personality: Literal["hermes"] = "hermes"
    user_memory: Literal["hermes"] = "hermes"
    recorded_here: Literal["provenance_only"] = "provenance_only"


class NewPersona(Input):
    name: Name = "default"
    soul_ref: Reference = Field("SOUL.md", description="Where Hermes keeps it, never its text.")
    memory_scope: Literal["user", "team", "none"] = Field(
        "user", description="Whose memory Hermes keeps for this persona."
    )


class NewInstance(Input):
    name: Name = Field(description="Registering the same name again updates it.")
    persona: NewPersona = NewPersona()


class NewBinding(Input):
    id: PathName = Field(description="The instance's id.")
    platform: Reference = Field(description="Such as slack, telegram or discord.")
    channel_ref: Reference = Field(description="The platform's id of the channel or chat.")


class Persona(Output):
    id: str
    name: str
    soul_ref: str
    memory_scope: str


class Binding(Output):
    id: str
    platform: str
    channel_ref: str


class Instance(Output):
    id: str
    name: str
    tenant: str
    person: str
    persona: Persona
    bindings: list[Binding]


class Instances(Output):
    instances: list[Instance]
    total: int


_OWN = Rule(ANY_KEY, About.PERSON, scope=Scope.LEDGER)

REGISTER_INSTANCE = Operation(
    "register_instance",
    "Register one's Hermes, and the persona that it runs.",
    NewInstance,
    Instance,
    _OWN,
    Route("POST", "/instances"),
    writes=True,
)
BIND_PLATFORM = Operation(
    "bind_platform",
    "Attach a channel or a chat to one's Hermes. The same one again gives the same binding.",
    NewBinding,
    Binding,
    _OWN,
    Route("POST", "/instances/{id}/bindings"),
    writes=True,
)
LIST_INSTANCES = Operation(
    "list_instances",
    "The caller's Hermes instances; for the operator, all of the tenant's.",
    Page,
    Instances,
    Rule(ANYONE, About.CALLER, scope=Scope.LEDGER),
    Route("GET", "/instances"),
)

OPERATIONS = (REGISTER_INSTANCE, BIND_PLATFORM, LIST_INSTANCES)
