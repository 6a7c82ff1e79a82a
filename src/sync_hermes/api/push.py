"""Operations on where the changes of an inquiry are pushed."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from sync_hermes.api.fields import Input, Line, Name, Output, PathName, RowNumber
from sync_hermes.api.inquiries import BOOKKEEPING
from sync_hermes.api.operation import Operation
from sync_hermes.api.rules import About, CallerKind, Rule

JWKS_PATH = "/.well-known/jwks.json"
SIGNATURE_HEADER = "X-Sync-Signature"

_HeaderValue = Annotated[str, StringConstraints(max_length=4_000, pattern=r"^[!-~]([ -~]*[!-~])?$")]


class Webhook(Input):
    url: Line
    token: _HeaderValue | None = Field(None, description="Sent as `X-A2A-Notification-Token`.")
    scheme: _HeaderValue | None = Field(None, description="Of the `Authorization` header.")
    credentials: _HeaderValue | None = None
    version: Literal["1.0", "0.3"] = Field("1.0", description="Of A2A, in whose form it reads.")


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
    status: int | None = Field(description="The webhook's. None where nothing was left to send.")


CHECK_PUSH = Operation(
    "check_push",
    "Refuse a webhook as `set_push` would, and set nothing. Contacts nobody.",
    PushSetting,
    Push,
    BOOKKEEPING,
    tool=True,
)
SET_PUSH = Operation(
    "set_push",
    "Have each change of an inquiry posted to a webhook.",
    NewPush,
    Push,
    BOOKKEEPING,
    tool=True,
    writes=True,
)
LIST_PUSHES = Operation(
    "list_pushes", "An inquiry's webhooks.", PushQuery, Pushes, BOOKKEEPING, tool=True
)
DELETE_PUSH = Operation(
    "delete_push",
    "Remove a webhook, if it is there, and list those that are left.",
    PushId,
    Pushes,
    BOOKKEEPING,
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
