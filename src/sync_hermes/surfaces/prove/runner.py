"""Runs the probes of the chosen controls, and removes their throwaway identities."""

import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from time import sleep

from sync_hermes.access.dispatch.admission import ADDRESS_BUCKET, FAILED_SIGN_INS_A_MINUTE
from sync_hermes.access.rate_limit import open_windows
from sync_hermes.api.throwaways import REMOVE_THROWAWAYS
from sync_hermes.app.process_locks import PROVE_LOCK, process_lock
from sync_hermes.app.service import Service
from sync_hermes.core.clock import system_clock
from sync_hermes.core.errors import SyncError
from sync_hermes.core.text import one_line
from sync_hermes.standalone.shared.secrets.redaction import without_keys
from sync_hermes.surfaces.prove.client import ProbeClient
from sync_hermes.surfaces.prove.context import ProbeContext
from sync_hermes.surfaces.prove.controls import CONTROLS
from sync_hermes.surfaces.prove.verdicts import (
    Breached,
    Finding,
    Inconclusive,
    Report,
    Skipped,
    Verdict,
)

MOST_FAILED_SIGN_INS = 10  # The most that one run causes.

_SCRATCH = "prover-scratch"


def prove(
    service: Service,
    url: str,
    home: Path | None = None,
    only: Collection[str] = (),
    on_finding: Callable[[Finding], None] = lambda _: None,
    remark: Callable[[str], None] = lambda _: None,
) -> Report:
    findings = []
    with _probe_context(service, url, home, remark) as context:
        _wait_for_sign_in_limit(service, remark)
        for name in CONTROLS:
            if name in only or not only:
                findings.append(_probe(name, context))
                on_finding(findings[-1])
                # Clean up after each probe, since removing a person reads the ledger under a lock.
                if not context.scratch.exists():  # A copy of a home still needs its person.
                    context.operator.call(REMOVE_THROWAWAYS)
    return Report(url=url, controls=findings)


@contextmanager
def _probe_context(
    service: Service, url: str, home: Path | None, remark: Callable[[str], None]
) -> Iterator[ProbeContext]:
    """Holds a lock for the run, so any throwaway found at the start was left by a dead run."""
    folder = service.settings.home
    with process_lock(service.database, folder, PROVE_LOCK), closing(ProbeClient(url)) as client:
        context = ProbeContext(service, client, home, folder / _SCRATCH)
        if _clear(context):
            remark("Removed the throwaway identities that an earlier run left.")
        try:
            yield context
        finally:
            _clear(context)


def _clear(context: ProbeContext) -> bool:
    removed = context.operator.call(REMOVE_THROWAWAYS)
    with suppress(FileNotFoundError):
        shutil.rmtree(context.scratch)
    return bool(removed.tenants or removed.people)


def _wait_for_sign_in_limit(service: Service, remark: Callable[[str], None]) -> None:
    """Waits if this run's failed sign-ins could lock out an address that others share.

    Only the service knows which address is ours, so every address is checked.
    """
    with service.database.connect() as db:
        windows = open_windows(db, ADDRESS_BUCKET, system_clock())
    room = FAILED_SIGN_INS_A_MINUTE - 2 * MOST_FAILED_SIGN_INS
    if seconds := max((one.seconds_left for one in windows if one.number > room), default=0):
        remark(f"An address is near its limit of failed sign-ins. Waiting {seconds} s.")
        sleep(seconds)


def _probe(name: str, context: ProbeContext) -> Finding:
    verdict, is_inconclusive = Verdict.NOT_CHECKED, False
    try:
        verdict, evidence = Verdict.IN_FORCE, CONTROLS[name](context)
    except Breached as breach:
        verdict, evidence = Verdict.NOT_IN_FORCE, str(breach)
    except Skipped as reason:
        evidence = str(reason)
    except (Inconclusive, SyncError, OSError) as fault:
        is_inconclusive, evidence = True, str(fault)
    evidence = without_keys(one_line(evidence))  # A server's reply may echo a key.
    return Finding(name=name, verdict=verdict, evidence=evidence, inconclusive=is_inconclusive)
