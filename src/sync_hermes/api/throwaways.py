"""Operations on the identities that `prove` makes for one run."""

from pydantic import Field

from sync_hermes.api.access import IssuedKey
from sync_hermes.api.access_rules import OPERATOR, About, Rule
from sync_hermes.api.fields import Input, Output
from sync_hermes.api.operation import Operation


class ThrowawayTenant(Output):
    id: int


class Removed(Output):
    tenants: int = Field(description="Each was removed with everything in it.")
    people: int = Field(description="Throwaway people who were removed from ordinary tenants.")


_OPERATOR = Rule(OPERATOR, About.CALLER)

CREATE_THROWAWAY_TENANT = Operation(
    "create_throwaway_tenant",
    "Make an empty tenant that no handle finds, for `prove`.",
    Input,
    ThrowawayTenant,
    _OPERATOR,
    writes=True,
)
CREATE_THROWAWAY_PERSON = Operation(
    "create_throwaway_person",
    "Make a person of no team, whom no handle finds, and their agent key, for `prove`.",
    Input,
    IssuedKey,
    _OPERATOR,
    writes=True,
)
REMOVE_THROWAWAYS = Operation(
    "remove_throwaways",
    "Remove every throwaway tenant and person, and nothing else. Their audit rows stay.",
    Input,
    Removed,
    _OPERATOR,
    writes=True,
)

OPERATIONS = (CREATE_THROWAWAY_TENANT, CREATE_THROWAWAY_PERSON, REMOVE_THROWAWAYS)
