"""Stores a task's output, so that a reviewer or a later step on another machine can read it."""

from sqlalchemy import select

from sync_hermes.access.call import Call
from sync_hermes.api.fleet import work as api
from sync_hermes.api.ledger.models import NewEvidence
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Conflict, NotFound
from sync_hermes.core.ids import sha256_of_text
from sync_hermes.core.sql import insert_missing
from sync_hermes.work.fleet.tables import outputs
from sync_hermes.work.ledger import attempts, dependencies
from sync_hermes.work.ledger.creation import act_of
from sync_hermes.work.ledger.replies import view_of
from sync_hermes.work.ledger.task import Act
from sync_hermes.work.ledger.visibility import enter_task


def file_output(cipher: Cipher, call: Call, new: api.NewOutput) -> bytes:
    task = enter_task(call, new.id)
    attempts.check_lease(task, Act(call.caller.person, call.at), new.lease)
    uri, digest = f"output:{task.name}/{task.attempt}", sha256_of_text(new.text)
    filed = [event.sha256 for event in task.evidence_of_this_attempt() if event.uri == uri]
    if filed and digest not in filed:
        raise Conflict(f"This attempt at {task.name} has another output already.")
    if not filed:
        row = {"task_id": task.id, "attempt": task.attempt}
        insert_missing(call.db, outputs, [row | {"encrypted_text": cipher.encrypt(new.text)}])
        evidence = NewEvidence(kind=new.kind, uri=uri, summary=new.summary, sha256=digest)
        attempts.add_evidence(task, act_of(call), evidence)
    dependencies.save_and_propagate(call.db, task, call.at)
    return view_of(task, call.at)


def get_output(cipher: Cipher, call: Call, query: api.OutputQuery) -> api.TaskOutput:
    task = enter_task(call, query.id, lock=False)
    kept = select(outputs).filter_by(task_id=task.id).order_by(outputs.c.attempt.desc())
    if query.attempt:
        kept = kept.filter_by(attempt=query.attempt)
    if not (row := call.db.execute(kept).first()):
        raise NotFound(f"No such output of {task.name} is kept. `task show` lists its evidence.")
    text = cipher.decrypt(row.encrypted_text)
    return api.TaskOutput(
        task=task.name, attempt=row.attempt, sha256=sha256_of_text(text), text=text
    )
