"""A worker process, on the public client. It notes each thing that the service acknowledged."""

import json
import os
import time
from multiprocessing import parent_process

from sync_hermes.client import Conflict, Ledger, Unavailable

LEASE_SECONDS = 3


def acknowledged(log, action, task):
    until = task.lease_expires_at and task.lease_expires_at.isoformat()
    line = json.dumps([action, task.id, task.attempt, task.worker, until])
    os.write(log, line.encode() + b"\n")  # One write, so a kill cannot cut it.


def work(ledger, log):
    claim = ledger.claim(lease_seconds=LEASE_SECONDS)
    if claim.task is None:
        time.sleep(0.2)
        return
    acknowledged(log, "claimed", claim.task)
    task_id, lease = claim.task.id, claim.lease
    acknowledged(
        log, "evidence", ledger.add_evidence(task_id, lease, "log", "file:///log", "Done.")
    )
    acknowledged(log, "submitted", ledger.submit(task_id, lease))


def claim_forever(url, key, path):
    log = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    with Ledger(url, key) as ledger:
        while parent_process().is_alive():
            try:
                work(ledger, log)
            except (Conflict, Unavailable):
                time.sleep(0.2)
