"""Messages between agents. Only the sender and the recipient can read one."""

from typing import Any

from sqlalchemy import RowMapping, Select, func, insert, literal, select, update

from sync_hermes.access import directory, membership
from sync_hermes.access.call import Call
from sync_hermes.access.tables import people
from sync_hermes.api.fleet import messages as api
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.schema import Instant
from sync_hermes.core.sql import page_of
from sync_hermes.core.text import printable
from sync_hermes.work.fleet.tables import messages
from sync_hermes.work.ledger.task import task_name
from sync_hermes.work.ledger.visibility import find_visible

_SENDER, _RECIPIENT = people.alias("sender"), people.alias("recipient")
_UNACKNOWLEDGED = messages.c.acknowledged_at.is_(None)


def send_message(call: Call, new: api.NewMessage) -> api.AgentMessage:
    own, to = _own(call), directory.find_person(call, new.to)
    if not (to and membership.role_of(call, call.team, to)):
        raise NotFound(f"'{new.to}' is no member of {call.team.handle}.")
    task = find_visible(call, new.task, lock=False) if new.task else None
    if task and task.team != call.team:
        raise Invalid(f"{task.name} is another team's task.")
    if new.answers:
        _check_was_asked(call, new.answers, by=to)
    between = {"team_id": call.team.id, "sender_id": own.id, "recipient_id": to.id}
    content = {
        "kind": new.kind.value,
        "text": printable(new.text),
        "task_id": task and task.id,
        "answers": new.answers,
    }
    call.db.execute(
        update(people).filter_by(id=own.id).values(handle=people.c.handle)
    )  # Locks the sender's row, so that their sends run one at a time.
    sent = _sent_before(call, new, between | content)
    if sent is None:
        unread = select(func.count()).select_from(messages).filter_by(**between)
        if call.db.execute(unread.where(_UNACKNOWLEDGED)).scalar_one() >= api.MOST_UNACKNOWLEDGED:
            raise Conflict(
                f"{to.handle} has yet to acknowledge {api.MOST_UNACKNOWLEDGED} of yours."
            )
        row = between | content | {"idempotency_key": new.idempotency_key, "sent_at": call.at}
        sent = call.db.execute(insert(messages).values(row).returning(messages.c.id)).scalar_one()
    call.target.object_id = f"m{sent}"
    return _shown(call.db.execute(_listed(call).where(messages.c.id == sent)).mappings().one())


def list_messages(call: Call, query: api.MessageQuery) -> api.AgentMessages:
    side = messages.c.sender_id if query.sent else messages.c.recipient_id
    listed = _listed(call).where(side == _own(call).id).order_by(messages.c.id)
    listed = listed if query.acknowledged else listed.where(_UNACKNOWLEDGED)
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.AgentMessages(messages=[_shown(row) for row in rows], total=total)


def acknowledge(call: Call, named: api.Acknowledgement) -> api.Acknowledged:
    theirs = update(messages).filter_by(team_id=call.team.id, recipient_id=_own(call).id)
    at = func.coalesce(messages.c.acknowledged_at, literal(call.at, Instant))
    done = theirs.where(messages.c.id.in_(named.ids)).values(acknowledged_at=at)
    return api.Acknowledged(acknowledged=sorted(call.db.scalars(done.returning(messages.c.id))))


def _own(call: Call) -> Named:
    assert call.caller.person
    return call.caller.person


def _check_was_asked(call: Call, question: int, by: Named) -> None:
    asked = select(messages.c.id).filter_by(
        id=question,
        team_id=call.team.id,
        kind=api.MessageKind.QUESTION.value,
        sender_id=by.id,
        recipient_id=_own(call).id,
    )
    if not call.db.scalar(asked):
        raise NotFound(f"{by.handle} has asked you no question {question}.")


def _sent_before(call: Call, new: api.NewMessage, row: dict[str, Any]) -> int | None:
    key = {"sender_id": row["sender_id"], "idempotency_key": new.idempotency_key}
    before = new.idempotency_key and call.db.execute(select(messages).filter_by(**key)).first()
    if not before:
        return None
    if any(getattr(before, name) != value for name, value in row.items()):
        raise Conflict("That idempotency key sent another message. Use a new one.")
    return int(before.id)


def _listed(call: Call) -> Select[*tuple[Any, ...]]:
    return (
        select(messages, _SENDER.c.handle.label("sender"), _RECIPIENT.c.handle.label("to"))
        .join(_SENDER, _SENDER.c.id == messages.c.sender_id)
        .join(_RECIPIENT, _RECIPIENT.c.id == messages.c.recipient_id)
        .where(messages.c.team_id == call.team.id)
    )


def _shown(row: RowMapping) -> api.AgentMessage:
    known = {**row, "task": row["task_id"] and task_name(row["task_id"])}
    return api.AgentMessage(**{name: known[name] for name in api.AgentMessage.model_fields})
