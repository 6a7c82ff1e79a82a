"""Builds a new task from a caller's request."""

from sync_hermes.access.call import Call
from sync_hermes.api.ledger.models import Terms
from sync_hermes.work.ledger.capabilities import as_text
from sync_hermes.work.ledger.task import Act, Task
from sync_hermes.work.ledger.visibility import member_named


def act_of(call: Call) -> Act:
    """Uses the current time, so that waiting for a lock does not shorten a lease."""
    return Act(call.caller.person, call.clock())


def new_task(call: Call, terms: Terms, origin: str | None) -> Task:
    task = Task(
        tenant_id=call.caller.tenant_id,
        team=call.team,
        requester=call.caller.person,
        assignee=member_named(call, call.team, terms.assignee),
        title=terms.title,
        description=terms.description,
        priority=terms.priority,
        capabilities=as_text(terms.capabilities),
        max_attempts=terms.max_attempts,
        requires_review=terms.requires_review,
        requires_publication=terms.requires_publication,
        origin=origin,
        created_at=call.at,
        changed_at=call.at,
    )
    task.put(task.state, "created", act_of(call), "", None)
    return task
