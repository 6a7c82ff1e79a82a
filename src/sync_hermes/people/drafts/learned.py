"""Files the drafts that `learn` found in a chat history, and never one of them twice."""

from sqlalchemy import delete, insert, select

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.tables import people
from sync_hermes.api import drafts as api
from sync_hermes.core.ids import digest_of_texts, new_id
from sync_hermes.people.choices.tables import choices
from sync_hermes.people.drafts import duplicates, store
from sync_hermes.people.drafts.tables import drafts


def file_learned_drafts(call: Call, found: api.LearnedDrafts) -> api.FiledDrafts:
    lock_tenant(call)
    store.delete_expired(call)
    own = call.person.id
    store.settle(call, drafts.c.id.in_(found.taken_back) & ~store.FROM_AN_AGENT, store.REVERSED)
    replaced = delete(drafts).filter_by(person_id=own).where(drafts.c.source.in_(found.read_again))
    call.db.execute(replaced.where(drafts.c.state.in_([store.PENDING, store.REVERSED])))

    earlier = call.db.execute(select(drafts).filter_by(person_id=own)).all()
    sources = {one.source for one in earlier}
    recorded = call.db.scalars(select(choices.c.rationale).filter_by(person_id=own))
    # An agent may have filed the same words from the same chat, under another question.
    said = duplicates.Reasons([*recorded, *(one.rationale for one in earlier)])
    new = [one for one in found.drafts if one.source not in sources and one.rationale not in said]
    room = api.MOST_LEARNED - sum(one.state == store.PENDING for one in earlier if one.source)
    rows = [store.new_row(call, new_id(call.at), one) for one in new[: max(room, 0)]]
    if rows:
        call.db.execute(insert(drafts), rows)

    created_at = call.db.scalar(select(people.c.created_at).filter_by(id=own))
    return api.FiledDrafts(
        person=call.person.handle,
        filed=[api.Draft(**{name: row[name] for name in api.Draft.model_fields}) for row in rows],
        known=len(found.drafts) - len(new),
        no_room=len(new) - len(rows),
        owner=digest_of_texts(str(own), str(created_at)),
    )
