"""One run: sweep, probe each control, clean up."""

import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from time import sleep

from sync_hermes.access.rate_limit import open_windows
from sync_hermes.api.throwaways import REMOVE_THROWAWAYS
from sync_hermes.app.service import Service
from sync_hermes.app.turns import PROVING, taking_turns
from sync_hermes.core.clock import system_clock
from sync_hermes.core.errors import SyncError
from sync_hermes.core.redaction import without_keys
from sync_hermes.core.text import one_line
from sync_hermes.door.admission import ADDRESS_BUCKET, FAILED_SIGN_INS_A_MINUTE
from sync_hermes.prove.controls import CONTROLS
from sync_hermes.prove.stage import Stage
from sync_hermes.prove.verdicts import Breached, Finding, Inconclusive, Report, Skipped, Verdict
from sync_hermes.prove.wire import Wire

MOST_FAILED_SIGN_INS = 10  # That a run makes.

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
    with _staged(service, url, home, remark) as stage:
        _spare_the_throttle(service, remark)
        for name in CONTROLS:
            if name in only or not only:
                findings.append(_probe(name, stage))
                on_finding(findings[-1])
                # A few at a time, since each person's removal reads the ledger under a lock.
                if not stage.scratch.exists():  # Else the copy of a home still needs its person.
                    stage.operator.call(REMOVE_THROWAWAYS)
    return Report(url=url, controls=findings)


@contextmanager
def _staged(
    service: Service, url: str, home: Path | None, remark: Callable[[str], None]
) -> Iterator[Stage]:
    """Runs take turns, so any throwaway that is there at the start is a dead run's."""
    folder = service.settings.home
    with taking_turns(service.database, folder, PROVING), closing(Wire(url)) as wire:
        stage = Stage(service, wire, home, folder / _SCRATCH)
        if _clear(stage):
            remark("Removed the throwaway identities that an earlier run left.")
        try:
            yield stage
        finally:
            _clear(stage)


def _clear(stage: Stage) -> bool:
    removed = stage.operator.call(REMOVE_THROWAWAYS)
    with suppress(FileNotFoundError):
        shutil.rmtree(stage.scratch)
    return bool(removed.tenants or removed.people)


def _spare_the_throttle(service: Service, remark: Callable[[str], None]) -> None:
    """Others may share our address, and only the service knows which that is."""
    with service.database.connect() as db:
        windows = open_windows(db, ADDRESS_BUCKET, system_clock())
    room = FAILED_SIGN_INS_A_MINUTE - 2 * MOST_FAILED_SIGN_INS
    if seconds := max((one.seconds_left for one in windows if one.number > room), default=0):
        remark(f"An address is near its limit of failed sign-ins. Waiting {seconds} s.")
        sleep(seconds)


def _probe(name: str, stage: Stage) -> Finding:
    verdict, is_inconclusive = Verdict.NOT_CHECKED, False
    try:
        verdict, evidence = Verdict.IN_FORCE, CONTROLS[name](stage)
    except Breached as breach:
        verdict, evidence = Verdict.NOT_IN_FORCE, str(breach)
    except Skipped as reason:
        evidence = str(reason)
    except (Inconclusive, SyncError, OSError) as fault:
        is_inconclusive, evidence = True, str(fault)
    evidence = without_keys(one_line(evidence))  # It may quote a server, which may echo anything.
    return Finding(name=name, verdict=verdict, evidence=evidence, inconclusive=is_inconclusive)
