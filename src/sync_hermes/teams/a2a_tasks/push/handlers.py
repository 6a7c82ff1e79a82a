import json
from collections.abc import Collection
from datetime import UTC, datetime

from sqlalchemy import delete, select

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.tables import people
from sync_hermes.api import push as api
from sync_hermes.api.a2a_tasks import Json
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Invalid
from sync_hermes.core.named import Named
from sync_hermes.core.settings import Network
from sync_hermes.core.sql import upsert
from sync_hermes.teams.a2a_tasks.push.destination import checked_url
from sync_hermes.teams.a2a_tasks.push.sender import send
from sync_hermes.teams.a2a_tasks.push.signing import Signer
from sync_hermes.teams.a2a_tasks.store import Store, visible_to
from sync_hermes.teams.a2a_tasks.tables import inquiries, pushes

MAX_WEBHOOKS = 10

_NEVER = datetime.fromtimestamp(0, UTC)  # So that a new webhook gets the current state at once.


def handlers(cipher: Cipher, allowed: Collection[Network]) -> list[Handler]:
    webhooks = _Webhooks(cipher, allowed)
    return [
        handles(api.CHECK_PUSH, webhooks.check),
        handles(api.SET_PUSH, webhooks.set),
        handles(api.LIST_PUSHES, webhooks.list),
        handles(api.DELETE_PUSH, webhooks.delete),
        handles(api.DELIVER_PUSH, webhooks.deliver),
    ]


class _Webhooks:
    def __init__(self, cipher: Cipher, allowed: Collection[Network]) -> None:
        self._cipher, self._allowed = cipher, allowed
        self._store = Store(cipher)

    def check(self, call: Call, setting: api.PushSetting) -> api.Push:
        checked_url(setting.webhook.url, self._allowed)
        there = (
            self.list(call, api.PushQuery(inquiry=setting.inquiry)).pushes
            if setting.inquiry
            else ()
        )
        if len({setting.id, *(one.id for one in there)}) > MAX_WEBHOOKS:
            raise Invalid(f"A task may have {MAX_WEBHOOKS} webhooks. Delete one first.")
        return _shown(setting.id, setting.webhook)

    def set(self, call: Call, new: api.NewPush) -> api.Push:
        self._store.own(call, new.inquiry, lock=True)
        shown = self.check(call, new)
        encrypted = self._cipher.encrypt(new.webhook.model_dump_json())
        which = {"inquiry_id": new.inquiry, "id": new.id}
        row = {**which, "encrypted_webhook": encrypted, "noticed_at": _NEVER}
        upsert(call.db, pushes, list(which), [row])
        return shown

    def list(self, call: Call, query: api.PushQuery) -> api.Pushes:
        self._store.own(call, query.inquiry)
        rows = call.db.execute(
            select(pushes).filter_by(inquiry_id=query.inquiry).order_by("number")
        )
        return api.Pushes(
            pushes=[_shown(row.id, self._decrypted(row.encrypted_webhook)) for row in rows]
        )

    def delete(self, call: Call, named: api.PushId) -> api.Pushes:
        self._store.own(call, named.inquiry)
        call.db.execute(delete(pushes).filter_by(inquiry_id=named.inquiry, id=named.id))
        return self.list(call, named)

    def deliver(self, call: Call, named: api.PushNumber) -> api.PushDelivery:
        """Posts the task to one webhook, unless that was deleted or its owner has left the team."""
        owned = (
            select(pushes, people.c.id.label("owner_id"), people.c.handle)
            .select_from(pushes.join(inquiries).join(people))
            .where(pushes.c.number == named.number, people.c.tenant_id == call.caller.tenant_id)
        )
        if (row := call.db.execute(owned).first()) is None:
            return api.PushDelivery(status=None)
        owner = call.target.person = Named(row.owner_id, row.handle)
        theirs = (inquiries.c.id == row.inquiry_id) & visible_to(call, owner)
        if not (found := self._store.find(call.db, theirs, lock=False)):
            return api.PushDelivery(status=None)
        call.target.object_id = found[0].task.name
        webhook = self._decrypted(row.encrypted_webhook)
        body = _body(found[0].shown().as_a2a(history_length=0), webhook.version)
        signature = Signer(self._cipher).sign(webhook.url, body, call.at)
        return api.PushDelivery(status=send(webhook, body, signature, self._allowed))

    def _decrypted(self, encrypted: str) -> api.Webhook:
        return api.Webhook.model_validate_json(self._cipher.decrypt(encrypted))


def _body(task: Json, version: str) -> bytes:
    if version == "1.0":
        return json.dumps({"task": task}).encode()
    from a2a.compat.v0_3.conversions import to_compat_task  # Slow to import.
    from a2a.types import Task
    from google.protobuf.json_format import ParseDict

    older = to_compat_task(ParseDict(task, Task()))
    return older.model_dump_json(by_alias=True, exclude_none=True).encode()


def _shown(id_: str, webhook: api.Webhook) -> api.Push:
    return api.Push(id=id_, url=webhook.url, token=webhook.token, scheme=webhook.scheme)
