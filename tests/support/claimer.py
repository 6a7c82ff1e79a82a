"""A worker process, on the public client. It prints each thing that the service acknowledged."""

import json
import os
import sys
import time

from sync_hermes.client import Conflict, Ledger, Unavailable

LEASE_SECONDS = 3


def acknowledged(action, task):
    until = task.lease_expires_at and task.lease_expires_at.isoformat()
    line = json.dumps([action, task.id, task.attempt, task.worker, until])
    os.write(sys.stdout.fileno(), line.encode() + b"\n")  # One write, so a kill cannot cut it.


def work(ledger):
    claim = ledger.claim(lease_seconds=LEASE_SECONDS)
    if claim.task is None:
        time.sleep(0.2)
        return
    acknowledged("claimed", claim.task)
    task_id, lease = claim.task.id, claim.lease
    acknowledged("evidence", ledger.add_evidence(task_id, lease, "log", "file:///log", "Done."))
    acknowledged("submitted", ledger.submit(task_id, lease))


if __name__ == "__main__":
    parent = os.getppid()
    with Ledger(os.environ["SYNC_URL"], os.environ["SYNC_API_KEY"]) as ledger:
        while os.getppid() == parent:
            try:
                work(ledger)
            except (Conflict, Unavailable):
                time.sleep(0.2)
