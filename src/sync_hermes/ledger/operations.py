"""All of the ledger's handlers."""

from sync_hermes.access.call import Handler
from sync_hermes.ledger import (
    importing,
    instances,
    steering_operations,
    task_operations,
    waiting,
    work_operations,
    workers,
    workflows,
)


def handlers(*also_waiting: waiting.AlsoWaiting) -> list[Handler]:
    parts = (
        task_operations,
        steering_operations,
        work_operations,
        workers,
        workflows,
        instances,
        importing,
    )
    return [*waiting.handlers(*also_waiting), *(one for part in parts for one in part.handlers())]
