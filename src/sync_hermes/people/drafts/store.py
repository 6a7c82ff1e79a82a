"""Queries on drafts."""

from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, delete, or_, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.tables import people
from sync_hermes.api import drafts as api
from sync_hermes.people.drafts import duplicates
from sync_hermes.people.drafts.tables import drafts

PENDING = "pending"
REVERSED = "reversed"  # By a later message, as `learn` read it. A model may read it otherwise.
SHOWN = drafts.c[tuple(api.Draft.model_fields)]
FROM_AN_AGENT = drafts.c.source.is_(None)


def pending(call: Call) -> Select[*tuple[Any, ...]]:
    """An agent's drafts come first, since the person has just made those decisions."""
    return (
        select(*SHOWN)
        .filter_by(person_id=call.person.id, state=PENDING)
        .where(drafts.c.expires_at > call.at)
        .order_by(drafts.c.usefulness.desc().nulls_first(), drafts.c.filed_at.desc(), drafts.c.id)
    )


def new_row(call: Call, id_: str, content: api.NewDraft, revision: int = 1) -> dict[str, Any]:
    return content.model_dump() | {
        "options": list(content.options or ()),
        "id": id_,
        "person_id": call.person.id,
        "state": PENDING,
        "fingerprint": duplicates.fingerprint(content),
        "revision": revision,
        "filed_at": call.at,
        "expires_at": call.at + timedelta(days=api.KEPT_DAYS),
    }


def settle(call: Call, which: ColumnElement[bool], state: str, edited: str | None = None) -> None:
    """Gives pending drafts their last state, and deletes their words."""
    emptied = dict.fromkeys(("question", "choice", "rationale"), "")
    theirs = update(drafts).filter_by(person_id=call.person.id, state=PENDING).where(which)
    call.db.execute(
        theirs.values(
            state=state, edited_fingerprint=edited, options=[], decided_at=None, **emptied
        )
    )


def delete_expired(call: Call) -> None:
    """Deletes the whole tenant's expired drafts, since their owners may never return.

    A settled draft from a chat history stays, since next year's export holds its message again.
    """
    in_tenant = select(people.c.id).filter_by(tenant_id=call.caller.tenant_id)
    call.db.execute(
        delete(drafts).where(
            drafts.c.expires_at <= call.at,
            drafts.c.person_id.in_(in_tenant),
            or_(FROM_AN_AGENT, drafts.c.state == PENDING),
        )
    )
