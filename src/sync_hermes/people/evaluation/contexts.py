"""Stores personal context, encrypted. It is used only to predict its own person's choices."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Connection, delete, func, insert, select

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.api import evaluation as api
from sync_hermes.api.fields import AboutPerson
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Conflict
from sync_hermes.core.sql import chunks
from sync_hermes.people.choices.tables import choices
from sync_hermes.people.evaluation import staleness
from sync_hermes.people.evaluation.models import PersonalContext
from sync_hermes.people.evaluation.tables import IS_BY_AGENT, contexts, snapshots

MOST_VERSIONS = 200


class Contexts:
    def __init__(self, cipher: Cipher, sent_to: str | None) -> None:
        self._cipher = cipher
        self._sent_to = sent_to

    def add(self, call: Call, new: api.NewContext) -> api.Contexts:
        lock_tenant(call)
        held = self.show(call, new).contexts
        if held and held[0].text == new.text and (held[0].past or not new.past):
            return self.show(call, new)
        if new.past:
            self.erase(call, new)
            # An agent's predictions use no stored context.
            staleness.drop_of_person(call, ~IS_BY_AGENT)
        elif len(held) >= MOST_VERSIONS:
            raise Conflict(
                f"{MOST_VERSIONS} versions of this context are kept already. Delete them with "
                "`sync-hermes context delete`, or replace them all with --past."
            )
        row = {"encrypted_text": self._cipher.encrypt(new.text), "past": new.past}
        call.db.execute(insert(contexts).values(person_id=call.person.id, set_at=call.at, **row))
        return self.show(call, new)

    def show(self, call: Call, _: AboutPerson) -> api.Contexts:
        theirs = select(contexts).filter_by(person_id=call.person.id).order_by(contexts.c.id.desc())
        found = [
            api.Context(
                text=self._cipher.decrypt(row.encrypted_text), set_at=row.set_at, past=row.past
            )
            for row in call.db.execute(theirs)
        ]
        return api.Contexts(person=call.person.handle, contexts=found, sent_to=self._sent_to)

    def erase(self, call: Call, _: AboutPerson) -> api.DeletedContexts:
        lock_tenant(call)
        held = select(func.count()).select_from(snapshots).filter_by(person_id=call.person.id)
        count = call.db.execute(held.where(snapshots.c.context_id.is_not(None))).scalar_one()
        deleted = call.db.execute(delete(contexts).filter_by(person_id=call.person.id)).rowcount
        if deleted:  # Their snapshots were deleted too, and must be made again without context.
            staleness.start_over_for_person(call)
        return api.DeletedContexts(contexts=deleted, snapshots=count)

    def in_force(self, db: Connection, choice_ids: Collection[int]) -> dict[int, PersonalContext]:
        """Maps each choice to the latest context that applied when the choice was recorded."""
        listed = (
            select(choices.c.id, func.max(contexts.c.id))
            .join_from(choices, contexts, contexts.c.person_id == choices.c.person_id)
            .where(contexts.c.past | (contexts.c.set_at <= choices.c.recorded_at))
            .group_by(choices.c.id)
        )
        covered = defaultdict(list)
        for part in chunks(choice_ids):
            for choice_id, context_id in db.execute(listed.where(choices.c.id.in_(part))):
                covered[context_id].append(choice_id)
        found: dict[int, PersonalContext] = {}
        for row in db.execute(select(contexts).where(contexts.c.id.in_(covered))):
            context = PersonalContext(row.id, self._cipher.decrypt(row.encrypted_text))
            found |= dict.fromkeys(covered[row.id], context)
        return found
