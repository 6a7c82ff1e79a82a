"""All of the ledger's handlers."""

from sync_hermes.access.call import Handler
from sync_hermes.work.ledger import (
    action_handlers,
    importing,
    instances,
    task_handlers,
    waiting,
    worker_handlers,
    workers,
    workflows,
)


def handlers(*also_waiting: waiting.AlsoWaiting) -> list[Handler]:
    parts = (
        task_handlers,
        action_handlers,
        worker_handlers,
        workers,
        workflows,
        instances,
        importing,
    )
    return [*waiting.handlers(*also_waiting), *(one for part in parts for one in part.handlers())]
