"""Reading the audit log."""

from datetime import datetime
from typing import Self

from pydantic import Field, model_validator

from sync_hermes.api.access_rules import OPERATOR, PEOPLE, About, Rule
from sync_hermes.api.fields import (
    Day,
    Input,
    Name,
    Output,
    PageSize,
    PersonHandle,
    RowNumber,
    TeamHandle,
)
from sync_hermes.api.operation import Operation, Route

MOST_EXPORTED = 100_000


class AuditFilters(Input):
    person: PersonHandle | None = Field(None, description="Only calls by or about this person.")
    team: TeamHandle | None = Field(None, description="Only calls about this team.")
    operation: Name | None = None
    outcome: Name | None = None
    since: Day | None = Field(None, description="The first day, in UTC.")
    until: Day | None = Field(None, description="The last day, in UTC.")
    about_me: bool = Field(False, description="Only calls about the key's own person.")
    own_visits: bool = Field(
        True, description="If false, leave out the caller's own reads in the console."
    )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is after until, so no day is left")
        return self


class AuditQuery(AuditFilters):
    limit: PageSize = 200
    before: RowNumber | None = Field(None, description="The previous page's `next`.")


class AuditEntry(Output):
    seq: int = Field(description="Its place in the log.")
    id: str = Field(description="For a profile read, its `read_id`.")
    at: datetime
    caller: str = Field(description="A handle, `operator` or `anonymous`.")
    caller_kind: str
    key_id: str | None
    surface: str = Field(description="`orchestrator` for a call that came through one.")
    service_key_id: str | None = Field(
        None, description="The id of that orchestrator's service key."
    )
    operation: str
    target: str | None = Field(description="The person, else the team, else the object.")
    team: str | None
    object: str | None = Field(description="A key's id, a choice's id, a profile's revision.")
    outcome: str = Field(description="`ok`, or the code of the refusal.")


class AuditEntries(Output):
    entries: list[AuditEntry]
    next: int | None


class AuditExport(Output):
    content: str = Field(description="CSV, newest first.")
    entries: int
    truncated: bool = Field(description=f"If true, only the newest {MOST_EXPORTED:,} are included.")


class AuditHead(Output):
    head: str = Field(description="The last row's number and hash, as NUMBER:HASH.")


class AuditCheck(Input):
    head: str | None = Field(
        None, pattern="^[0-9]{1,18}:[0-9a-f]{64}$", description="A head that was saved earlier."
    )


class AuditVerdict(AuditHead):
    ok: bool
    rows: int
    fault: str | None = Field(description="The first fault that was found.")


LIST_AUDIT = Operation(
    "list_audit",
    "Calls by or about the caller, or about a team that they run, newest first.",
    AuditQuery,
    AuditEntries,
    Rule(PEOPLE, About.CALLER),
    Route("GET", "/audit"),
)
EXPORT_AUDIT = Operation(
    "export_audit",
    "The calls that `list_audit` gives, as CSV that is safe in a spreadsheet.",
    AuditFilters,
    AuditExport,
    LIST_AUDIT.rule,
    Route("GET", "/audit-export"),
)
GET_AUDIT_HEAD = Operation(
    "get_audit_head",
    "The head of the log's hash chain, to keep elsewhere. All tenants share the chain.",
    Input,
    AuditHead,
    Rule(OPERATOR, About.CALLER),
)
VERIFY_AUDIT = Operation(
    "verify_audit",
    "Find a changed, removed or moved row. Given a saved head, also find a rewritten or cut-off "
    "log.",
    AuditCheck,
    AuditVerdict,
    Rule(OPERATOR, About.CALLER),
)

OPERATIONS = (LIST_AUDIT, EXPORT_AUDIT, GET_AUDIT_HEAD, VERIFY_AUDIT)
