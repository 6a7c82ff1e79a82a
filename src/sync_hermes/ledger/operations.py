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


def handlers() -> list[Handler]:
    parts = (
        task_operations,
        steering_operations,
        work_operations,
        workers,
        workflows,
        waiting,
        instances,
        importing,
    )
    return [handler for part in parts for handler in part.handlers()]
