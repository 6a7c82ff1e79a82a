"""The link from a Hermes to its team's orchestrator."""

from sync_hermes.hosts.doctor.findings import Finding, failed, passed
from sync_hermes.hosts.plugin.service import ServiceError, exchange

_NAME = "orchestrator"


def check_orchestrator(url: str, key: str) -> Finding:
    """The call goes on to the service, and so tries both keys."""
    call = {"jsonrpc": "2.0", "id": 1, "method": "ListTasks", "params": {"pageSize": 1}}
    fix = "Have `sync-hermes orchestrator serve` started, or install again if it has moved."
    try:
        reply = exchange(url, key, call, 15, {"A2A-Version": "1.0"})
        return (
            failed(_NAME, str(reply["error"]["message"]))
            if "error" in reply
            else passed(_NAME, url)
        )
    except (ServiceError, LookupError, TypeError) as error:
        return failed(_NAME, f"At {url}, {error}.", fix)
