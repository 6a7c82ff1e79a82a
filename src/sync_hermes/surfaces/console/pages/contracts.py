"""Delegation contracts, and their approval by a remote's owner."""

from sync_hermes.api import contracts as api
from sync_hermes.hosts.delegation.escaping import escape_invisible
from sync_hermes.standalone.contracts.contract import Contract
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit
from sync_hermes.surfaces.console.subjects import Subject


def _list(visit: Visit) -> Values:
    return {"found": visit.call(api.LIST_CONTRACTS, **visit.paged(25))}


def _load(visit: Visit) -> Values:
    held = visit.call(api.GET_CONTRACT, id=visit.path["id"])
    terms = Contract.read(held.contract) if held.contract else None
    return {"held": held, "terms": terms, "escape_invisible": escape_invisible}


_CONTRACT = Subject(
    "contract",
    api.GET_CONTRACT,
    api.HeldContract,
    lambda one: {
        "its terms": one.sha256,
        "its state": (one.state, one.status),
        "its approval": one.receipt_id,
    },
)
_ACTIONS = {
    "approve": Action(
        api.APPROVE_CONTRACT, "Approved. The agent can submit it once.", on=_CONTRACT
    ),
    "withdraw": Action(api.WITHDRAW_CONTRACT, "It is withdrawn.", on=_CONTRACT),
}

PAGES = (
    Page("/contracts", "contracts", _list),
    Page("/contracts/{id}", "contract", _load, _ACTIONS),
)
