"""Operations on the webhooks to which an A2A task's changes are pushed."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from sync_hermes.api.a2a_tasks import ORCHESTRATOR_ONLY
from sync_hermes.api.access_rules import About, CallerKind, Rule
from sync_hermes.api.fields import Input, Line, Name, Output, PathName, RowNumber
from sync_hermes.api.operation import Operation

JWKS_PATH = "/.well-known/jwks.json"
SIGNATURE_HEADER = "X-Sync-Signature"

_HeaderValue = Annotated[str, StringConstraints(max_length=4_000, pattern=r"^[!-~]([ -~]*[!-~])?$")]


class Webhook(Input):
    url: Line
    token: _HeaderValue | None = Field(None, description="Sent as `X-A2A-Notification-Token`.")
    scheme: _HeaderValue | None = Field(None, description="The `Authorization` header's scheme.")
    credentials: _HeaderValue | None = None
    version: Literal["1.0", "0.3"] = Field("1.0", description="The A2A version of the payload.")


class PushQuery(Input):
    inquiry: Name


class PushId(PushQuery):
    id: PathName


class PushSetting(Input):
    inquiry: Name | None = None
    id: PathName
    webhook: Webhook


class NewPush(PushSetting):
    inquiry: Name


class Push(Output):
    id: str
    url: str
    token: str | None
    scheme: str | None = Field(description="The credentials are never shown again.")


class Pushes(Output):
    pushes: list[Push]


class PushNumber(Input):
    number: RowNumber


class PushDelivery(Output):
    status: int | None = Field(
        description="The HTTP status of the webhook's reply. Null if nothing was left to send."
    )


CHECK_PUSH = Operation(
    "check_push",
    "Validate a webhook as `set_push` would, but set nothing. Contacts nobody.",
    PushSetting,
    Push,
    ORCHESTRATOR_ONLY,
    tool=True,
)
SET_PUSH = Operation(
    "set_push",
    "Have each change of an inquiry posted to a webhook.",
    NewPush,
    Push,
    ORCHESTRATOR_ONLY,
    tool=True,
    writes=True,
    follow_up=True,
)
LIST_PUSHES = Operation(
    "list_pushes", "An inquiry's webhooks.", PushQuery, Pushes, ORCHESTRATOR_ONLY, tool=True
)
DELETE_PUSH = Operation(
    "delete_push",
    "Remove a webhook, if it is there, and list those that are left.",
    PushId,
    Pushes,
    ORCHESTRATOR_ONLY,
    tool=True,
    writes=True,
)
DELIVER_PUSH = Operation(
    "deliver_push",
    "Post an inquiry as it now stands to one webhook, as the service's job does.",
    PushNumber,
    PushDelivery,
    Rule(frozenset({CallerKind.SERVICE}), About.CALLER),
    writes=True,
)

OPERATIONS = (CHECK_PUSH, SET_PUSH, LIST_PUSHES, DELETE_PUSH, DELIVER_PUSH)
