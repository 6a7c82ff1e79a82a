"""Runs the checks in order: the host, the service and, with `live`, the model's answer."""

from collections.abc import Generator, Iterator

from sync_hermes.api.profiles import Profile
from sync_hermes.core.errors import SyncError
from sync_hermes.hosts.doctor.answer_checks import QUESTION, judge
from sync_hermes.hosts.doctor.findings import Finding, any_failed, failed, passed
from sync_hermes.hosts.doctor.host import Host
from sync_hermes.hosts.doctor.service_checks import check_service


def examine(host: Host, live: bool) -> Iterator[Finding]:
    try:
        installed = list(host.check())
        connection = host.connection()
    except SyncError as error:
        yield failed("settings", str(error))
        return
    yield from installed
    situation = QUESTION if live else None
    profile = yield from (
        check_service(connection, situation, host.signs_calls) if connection else _no_connection()
    )
    if not live:
        return
    if profile is None or any_failed(installed):
        yield failed("answer", "Not asked, since a link is broken.", "Mend what failed above.")
        return
    try:
        answer = host.ask(QUESTION)
    except SyncError as error:
        yield failed("answer", str(error))
        return
    yield passed("answer", answer.text)
    yield from judge(answer, profile, QUESTION)


def _no_connection() -> Generator[Finding, None, Profile | None]:
    yield failed("service", "Not tried, for want of an address or a key.", "Install first.")
    return None
