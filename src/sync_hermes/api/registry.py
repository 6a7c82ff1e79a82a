"""Every operation there is. What is not listed here cannot be called."""

from typing import Any

from sync_hermes.api import access, audit, choices, profiles, sources
from sync_hermes.api.operation import Operation

OPERATIONS: tuple[Operation[Any, Any], ...] = (
    *profiles.OPERATIONS,
    *choices.OPERATIONS,
    *sources.OPERATIONS,
    *access.OPERATIONS,
    *audit.OPERATIONS,
)
