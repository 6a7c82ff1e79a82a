"""A team's secrets. None of these is a tool, so that no value passes through a model."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints

from sync_hermes.api.access_rules import ANY_KEY, OPERATOR, About, Rule, Scope
from sync_hermes.api.fields import AboutTeam, Input, Line, Name, Output, Page, PersonHandle
from sync_hermes.api.fleet.roster import ADMINS, Label
from sync_hermes.api.fleet.work import AGENTS
from sync_hermes.api.operation import Operation, Route

HANDLE_SECONDS = 300
MOST_SECRETS = 1_000
LONGEST_VALUE = 30_000  # At four bytes a character, it still fits an environment variable.


class SecretName(AboutTeam):
    name: Label


class NewSecret(SecretName):
    value: (
        Annotated[str, StringConstraints(max_length=LONGEST_VALUE, pattern=r"^[^\x00]+$")] | None
    ) = Field(None, repr=False, description="If left out, the value is unchanged.")
    allow: Annotated[tuple[PersonHandle, ...], Field(max_length=1_000)] | None = Field(
        None, description="The members who may ask for it. If left out, the list is unchanged."
    )


class Secret(Output):
    name: str
    allow: list[str]
    changed_at: datetime


class SecretQuery(AboutTeam, Page):
    pass


class Secrets(Output):
    secrets: list[Secret]
    total: int


class HandleRequest(SecretName):
    purpose: Line


class SecretHandle(Output):
    handle: str
    expires_at: datetime


class Redemption(Input):
    handle: Name = Field(repr=False)


class SecretValue(Output):
    value: str = Field(repr=False)


class SecretGrant(Output):
    name: str
    person: str
    purpose: str
    at: datetime
    redeemed_at: datetime | None


class SecretGrants(Output):
    grants: list[SecretGrant] = Field(description="Newest first. Denials are in the audit log.")
    total: int


class KeyRotation(Input):
    retire: bool = Field(False, description="Only forget the old keys, if nothing needs one.")


class RotatedKey(Output):
    encrypted_anew: int
    old_keys: int = Field(description="How many old keys are still kept.")


PUT_SECRET = Operation(
    "put_secret",
    "Keep a secret, encrypted, and say who may ask for it.",
    NewSecret,
    Secret,
    ADMINS,
    Route("POST", "/secrets"),
    writes=True,
)
LIST_SECRETS = Operation(
    "list_secrets",
    "A team's secrets, without their values.",
    SecretQuery,
    Secrets,
    ADMINS,
    Route("GET", "/secrets"),
)
DELETE_SECRET = Operation(
    "delete_secret",
    "Delete a secret. Its handles stop working, and the record of its grants stays.",
    SecretName,
    Secret,
    ADMINS,
    Route("DELETE", "/secrets/{name}"),
    writes=True,
)
REQUEST_HANDLE = Operation(
    "request_secret_handle",
    "Ask for a secret, with a purpose. The handle works once, for five minutes, with this key "
    "only.",
    HandleRequest,
    SecretHandle,
    AGENTS,
    Route("POST", "/secret-handles"),
    writes=True,
)
REDEEM_HANDLE = Operation(
    "redeem_secret_handle",
    "Exchange a handle for its secret's value.",
    Redemption,
    SecretValue,
    Rule(ANY_KEY, About.CALLER, scope=Scope.LEDGER),
    Route("POST", "/secret-handles/redeem"),
    writes=True,
)
LIST_SECRET_GRANTS = Operation(
    "list_secret_grants",
    "Who was given a handle, and for what purpose.",
    SecretQuery,
    SecretGrants,
    ADMINS,
    Route("GET", "/secret-handles"),
)
ROTATE_KEY = Operation(
    "rotate_encryption_key",
    "Re-encrypt every encrypted value, in every tenant, with a new key.",
    KeyRotation,
    RotatedKey,
    Rule(OPERATOR, About.CALLER),
    writes=True,
)

OPERATIONS = (
    PUT_SECRET,
    LIST_SECRETS,
    DELETE_SECRET,
    REQUEST_HANDLE,
    REDEEM_HANDLE,
    LIST_SECRET_GRANTS,
    ROTATE_KEY,
)
