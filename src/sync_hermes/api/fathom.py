"""Operations on a team's connection to Fathom."""

from typing import Annotated

from pydantic import Field

from sync_hermes.api.access_rules import PEOPLE, About, CallerKind, Role, Rule
from sync_hermes.api.captures import Capture
from sync_hermes.api.fields import AboutTeam, Day, Output
from sync_hermes.api.operation import Operation, Route

WEBHOOK_PATH = "/webhooks/fathom/{hook}"
MAX_DELIVERY = 16 << 20

_Secret = Annotated[str, Field(pattern=r"^[!-~]{8,500}$")]


class NewConnection(AboutTeam):
    key: _Secret | None = Field(None, repr=False, description="Fathom's API key. Stored encrypted.")
    webhook_secret: _Secret | None = Field(
        None, repr=False, description="`whsec_...`. Stored encrypted."
    )


class FathomConnection(Output):
    team: str
    connected: bool
    webhook_path: str | None = Field(description="Under this service's public address.")
    takes_webhooks: bool = Field(description="True once the webhook's secret is stored.")


class Backfill(AboutTeam):
    since: Day


class Delivery(AboutTeam):
    meeting: dict[str, object]


_ADMINS = Rule(PEOPLE, About.TEAM, Role.ADMIN)

CONNECT_FATHOM = Operation(
    "connect_fathom",
    "Store a team's Fathom key, or its webhook's secret. One that is left out is unchanged.",
    NewConnection,
    FathomConnection,
    _ADMINS,
    Route("POST", "/team/{team}/fathom"),
    writes=True,
)
DISCONNECT_FATHOM = Operation(
    "disconnect_fathom",
    "Delete a team's Fathom key and webhook secret. The decisions stay.",
    AboutTeam,
    FathomConnection,
    _ADMINS,
    Route("DELETE", "/team/{team}/fathom"),
    writes=True,
)
BACKFILL_FATHOM = Operation(
    "backfill_fathom",
    "Capture every meeting that Fathom lists since a date.",
    Backfill,
    Capture,
    _ADMINS,
    Route("POST", "/team/{team}/fathom/backfill"),
    writes=True,
)
RECEIVE_DELIVERY = Operation(
    "receive_fathom_webhook",
    f"Capture the meeting of a validly signed delivery to `POST {WEBHOOK_PATH}`.",
    Delivery,
    Capture,
    Rule(frozenset({CallerKind.SERVICE}), About.TEAM),
    writes=True,
)

OPERATIONS = (CONNECT_FATHOM, DISCONNECT_FATHOM, BACKFILL_FATHOM, RECEIVE_DELIVERY)
