from typing import Any

from sync_hermes.api.operation import Operation

OPERATIONS: tuple[Operation[Any, Any], ...] = ()
