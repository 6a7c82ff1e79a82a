"""Delegation contracts, and their approval by a remote's owner."""

from sync_hermes.api import contracts as api
from sync_hermes.delegation.client.showing import plainly
from sync_hermes.delegation.terms.contract import Contract
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit


def _list(visit: Visit) -> Values:
    return {"found": visit.call(api.LIST_CONTRACTS, **visit.paged(25))}


def _load(visit: Visit) -> Values:
    held = visit.call(api.GET_CONTRACT, id=visit.path["id"])
    terms = Contract.read(held.contract) if held.contract else None
    return {"held": held, "terms": terms, "plainly": plainly}


_ACTIONS = {
    "approve": Action(api.APPROVE_CONTRACT, "Approved. The agent can submit it once."),
    "withdraw": Action(api.WITHDRAW_CONTRACT, "It is withdrawn."),
}

PAGES = (
    Page("/contracts", "contracts", _list),
    Page("/contracts/{id}", "contract", _load, _ACTIONS),
)
