"""A new task, from a caller's terms."""

from sync_hermes.access.call import Call
from sync_hermes.api.ledger.models import Terms
from sync_hermes.ledger.capabilities import as_text
from sync_hermes.ledger.task import Act, Task
from sync_hermes.ledger.visibility import member_named


def act_of(call: Call) -> Act:
    """As of now, not of the call's start: a lease must not run down while a lock is awaited."""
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
