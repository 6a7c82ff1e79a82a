"""Operations on delegation contracts. The service keeps and approves them, and never runs one."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from sync_hermes.api.access_rules import ANYONE, About, CallerKind, Rule, Scope
from sync_hermes.api.fields import Input, Line, Output, Page, PathName, Remark
from sync_hermes.api.operation import Operation, Route

MOST_WAITING = 100

_Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
_RULE = Rule(ANYONE, About.CALLER, scope=Scope.LEDGER)


class NewContract(Input):
    contract: str = Field(max_length=16 << 20, description="The file that `delegate plan` wrote.")


class ContractId(Input):
    id: PathName


class ContractRecord(Output):
    id: str
    sha256: str
    title: str
    mode: str
    remote: str
    approval: str = Field(description="`none`, `phrase` or `signed`.")
    requester: str | None
    owner: str | None = Field(description="Who must approve it, if approval is `signed`.")
    task: str = Field(description="Its task in the ledger.")
    state: str = Field(description="The state of that task.")
    status: str | None = Field(
        description="The status that the worker last reported. Null until it replies."
    )
    planned_at: datetime
    sent_at: datetime | None = Field(
        description="If this is set and `status` is null, it may have run."
    )
    receipt_id: str | None
    receipt_expires_at: datetime | None
    review: Literal["approved", "rejected"] | None
    review_note: str | None

    @property
    def may_have_run(self) -> bool:
        """Whether the contract was sent, and no reply from the worker has arrived."""
        return bool(self.sent_at and not self.status)

    @property
    def last_heard(self) -> str:
        return self.status or ("Sent, outcome unknown" if self.sent_at else "Not submitted")


class HeldContract(ContractRecord):
    contract: str | None = Field(
        description="The contract's file. Kept only if approval is `signed`."
    )
    receipt: str | None
    signature: str | None


class ContractRecords(Output):
    contracts: list[ContractRecord]
    total: int


class ContractApproval(ContractId):
    sha256: _Sha256 = Field(description="The full hash of the contract that was read.")


class PhraseApproval(ContractApproval):
    phrase: str = Field(max_length=200)


class ContractWithdrawal(ContractId):
    never_arrived: bool = Field(
        False,
        description="The requester confirms that the worker never got it, and will now refuse it.",
    )


class ContractNews(ContractId):
    status: PathName | None = Field(
        None, description="Leave it out to say that the contract is about to be sent."
    )
    evidence_path: Line | None = None
    evidence_sha256: _Sha256 | None = None


class ContractReview(ContractId):
    verdict: Literal["approved", "rejected"]
    note: Remark = Field(min_length=1, description="What the reviewer checked for themselves.")


class ApprovalKey(Output):
    public_key: str = Field(description="In OpenSSH's format.")


REGISTER_CONTRACT = Operation(
    "register_contract",
    "Enter a planned contract in the ledger, under its hash.",
    NewContract,
    HeldContract,
    _RULE,
    Route("POST", "/contracts", max_body=32 << 20),
    writes=True,
)
LIST_CONTRACTS = Operation(
    "list_contracts",
    "The contracts that one asked for or must approve, newest first.",
    Page,
    ContractRecords,
    _RULE,
    Route("GET", "/contracts"),
)
GET_CONTRACT = Operation(
    "get_contract",
    "One contract, with its receipt.",
    ContractId,
    HeldContract,
    _RULE,
    Route("GET", "/contracts/{id}"),
)
ACCEPT_PHRASE = Operation(
    "accept_phrase",
    "Make a receipt from the phrase that the owner typed. Refused if approval must be signed.",
    PhraseApproval,
    HeldContract,
    _RULE,
    Route("POST", "/contracts/{id}/phrase"),
    writes=True,
)
APPROVE_CONTRACT = Operation(
    "approve_contract",
    "As its remote's owner, approve a contract. The service signs the receipt.",
    ContractApproval,
    HeldContract,
    Rule(frozenset({CallerKind.HUMAN}), About.CALLER),
    Route("POST", "/contracts/{id}/approve"),
    writes=True,
)
WITHDRAW_CONTRACT = Operation(
    "withdraw_contract",
    "Withdraw or decline a contract that has not reached its worker. 409 if it may have.",
    ContractWithdrawal,
    HeldContract,
    _RULE,
    Route("POST", "/contracts/{id}/withdraw"),
    writes=True,
)
NOTE_CONTRACT = Operation(
    "note_contract",
    "As its requester, pass on what the worker said of a contract.",
    ContractNews,
    HeldContract,
    _RULE,
    Route("POST", "/contracts/{id}/status"),
    writes=True,
)
REVIEW_CONTRACT = Operation(
    "review_contract",
    "Approve or reject a contractor's result, having checked it.",
    ContractReview,
    HeldContract,
    _RULE,
    Route("POST", "/contracts/{id}/review"),
    writes=True,
)
GET_APPROVAL_KEY = Operation(
    "get_approval_key",
    "The public key with which this tenant's approvals are signed. The first call makes it.",
    Input,
    ApprovalKey,
    _RULE,
    Route("GET", "/approval-key"),
    writes=True,
)

OPERATIONS = (
    REGISTER_CONTRACT,
    LIST_CONTRACTS,
    GET_CONTRACT,
    ACCEPT_PHRASE,
    APPROVE_CONTRACT,
    WITHDRAW_CONTRACT,
    NOTE_CONTRACT,
    REVIEW_CONTRACT,
    GET_APPROVAL_KEY,
)
