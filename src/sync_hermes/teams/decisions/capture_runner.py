"""Runs a capture step by step. Each step works without a lock and then commits its progress."""

import base64
import binascii
import hashlib
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import select, update

from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.tables import teams
from sync_hermes.api import captures as api
from sync_hermes.api import fathom as fathom_api
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Invalid, NotFound, Outage, SyncError, Unavailable
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.language.llm import Llm
from sync_hermes.core.named import Named
from sync_hermes.core.text import one_line
from sync_hermes.teams.decisions import captures
from sync_hermes.teams.decisions.capture_results import CaptureResults, meeting_of
from sync_hermes.teams.decisions.capture_state import CaptureState, Route
from sync_hermes.teams.decisions.captures import CaptureRow, Captures
from sync_hermes.teams.decisions.extraction.by_llm import ChunkedTranscript
from sync_hermes.teams.decisions.extraction.details import without_links
from sync_hermes.teams.decisions.extraction.routes import found_offline, llm_for
from sync_hermes.teams.decisions.extraction.speech import Speech
from sync_hermes.teams.decisions.extraction.verifier import Finding
from sync_hermes.teams.decisions.fathom.client import Recording, recording_of
from sync_hermes.teams.decisions.fathom.connections import Connections
from sync_hermes.teams.decisions.fathom.links import link_of
from sync_hermes.teams.decisions.tables import captures as capture_table
from sync_hermes.teams.decisions.transcripts import from_fathom, read_transcript
from sync_hermes.work.ledger import jobs

PAGES_FOR_A_LINK = 50
PAGES_FOR_A_BACKFILL = 500

_Commit = Callable[[], None]  # Writes a step's result. Called under the tenant's lock.


class CaptureRunner:
    def __init__(
        self, embedder: Embedder, cipher: Cipher, llm: Llm | None, fathom: Connections
    ) -> None:
        self._embedder, self._cipher, self._llm, self._fathom = embedder, cipher, llm, fathom
        self._captures = Captures(cipher)

    def capture(self, call: Call, new: api.NewCapture) -> api.Capture:
        work = CaptureState(
            route="agent" if new.decisions is not None else self._route(new.route),
            findings=[Finding(decision=one) for one in new.decisions or ()],
            **new.model_dump(include={"again", "title", "held_on"}),
        )
        if new.url:
            work.link = link_of(new.url)
            self._fathom.check_connected(call)
            return self._captures.start(
                call, f"link {hashlib.sha256(work.link.encode()).hexdigest()}", work
            )
        transcript = read_transcript(_content(new), new.name, new.encoding)
        work.utterances = transcript.utterances
        named = Path(new.name).stem if new.name != "transcript" else None
        work.title = without_links(work.title or transcript.title or named or "") or None
        work.held_on = work.held_on or transcript.held_on
        source = f"words {Speech(transcript.utterances).digest}"
        capture = self._captures.start(call, source, work, transcript.notes)
        # The agent has found the decisions already, so verify them and reply at once.
        return (
            self._advance(call, capture.id)
            if work.route == "agent" and not capture.duplicate
            else capture
        )

    def backfill(self, call: Call, asked: fathom_api.Backfill) -> api.Capture:
        self._fathom.check_connected(call)
        work = CaptureState(
            route=self._route(None),
            since=asked.since,
            again=True,
            title=f"Fathom since {asked.since}",
        )
        return self._captures.start(call, f"backfill {asked.since}", work)

    def receive(self, call: Call, delivery: fathom_api.Delivery) -> api.Capture:
        return self._start_recording(call, recording_of(delivery.meeting))

    def advance(self, call: Call, named: api.CaptureNumber) -> api.Capture:
        owner = (
            select(teams.c.id, teams.c.handle)
            .join(capture_table)
            .where(capture_table.c.id == named.id)
        )
        if not (
            team := call.db.execute(owner.where(teams.c.tenant_id == call.caller.tenant_id)).first()
        ):
            raise NotFound(f"There is no capture {named.id}.")
        call.target.team = Named(*team)
        return self._advance(call, named.id)

    def _advance(self, call: Call, id_: int) -> api.Capture:
        row = captures.find(call, id_)
        if (capture := captures.shown(call.db, row)).has_ended or _is_leased_to_a_job(call, id_):
            return capture
        try:
            commit = self._step(call, row, self._captures.work_of(row))
        except SyncError as error:
            commit = _failing(call, row, error)
        lock_tenant(call)
        # If the count has changed, another process did this step first.
        if captures.find(call, id_).steps == row.steps:
            commit()
        capture = captures.shown(call.db, captures.find(call, id_))
        if capture.has_ended:
            jobs.end_queued(call, captures.JOB, id_, succeeded=capture.state == "completed")
        return capture

    def _step(self, call: Call, row: CaptureRow, work: CaptureState) -> _Commit:
        def save_progress(left: int) -> _Commit:
            done = row.report["done"] + 1
            return lambda: self._captures.save(
                call, row, work, done=done, total=done + left, title=work.title
            )

        def save_result(report: Callable[[], dict[str, object]]) -> _Commit:
            done = row.report["done"] + 1
            return lambda: self._captures.save(call, row, None, done=done, total=done, **report())

        if work.since:
            return self._backfill_page(call, row, work)
        if work.utterances is None:
            self._fetch(call, work)
            return save_progress(2)
        speech = Speech(work.utterances)
        if not work.again and (known := meeting_of(call, speech)):
            return save_result(lambda: {"meeting": known, "duplicate": True})
        if work.route == "llm" and work.chunks != [] and (llm := llm_for("llm", self._llm)):
            script = ChunkedTranscript(work.utterances)
            chunks = work.chunks or script.chunks()
            smaller = script.read(llm, chunks[0], work.findings, work.held_on)
            work.chunks = smaller + chunks[1:]
            return save_progress(len(work.chunks) + 1)
        if work.route == "offline":
            work.findings = found_offline(work.utterances, self._embedder, call.progress)
        results = CaptureResults(work, speech, self._embedder, self._cipher)
        return save_result(lambda: results.enter(call))

    def _fetch(self, call: Call, work: CaptureState) -> None:
        """Makes one call to Fathom: the next page in search of the link, or the transcript."""
        with self._fathom.client(call) as fathom:
            if work.recording_id is not None:
                if not (utterances := from_fathom(fathom.transcript(work.recording_id))):
                    raise Invalid("Fathom has no transcript of this meeting yet. Try again later.")
                work.utterances = utterances
                return
            recordings, work.cursor = fathom.page(work.cursor)
        work.pages += 1
        if found := next((one for one in recordings if work.link in one.links), None):
            work.recording_id, work.link = found.id, None
            work.title, work.held_on = work.title or found.title, work.held_on or found.held_on
        elif not work.cursor or work.pages >= PAGES_FOR_A_LINK:
            raise NotFound(
                "That link is not among the latest meetings that the team's Fathom key can see. It "
                "may be someone else's recording: copy its transcript, and hand that in."
            )

    def _backfill_page(self, call: Call, row: CaptureRow, work: CaptureState) -> _Commit:
        if work.pages >= PAGES_FOR_A_BACKFILL:
            raise Invalid(f"Fathom lists over {PAGES_FOR_A_BACKFILL} pages. Give a later date.")
        with self._fathom.client(call) as fathom:
            recordings, work.cursor = fathom.page(work.cursor, work.since)
        work.pages += 1

        def commit() -> None:
            started = [self._start_recording(call, one).id for one in recordings]
            report = {
                "done": work.pages,
                "total": work.pages + bool(work.cursor),
                "captures": [*dict.fromkeys([*row.report.get("captures", ()), *started])],
            }
            self._captures.save(call, row, work if work.cursor else None, **report)

        return commit

    def _start_recording(self, call: Call, recording: Recording) -> api.Capture:
        work = CaptureState(
            route=self._route(None),
            title=recording.title,
            held_on=recording.held_on,
            recording_id=recording.id,
            utterances=from_fathom(recording.transcript or []) or None,
        )
        return self._captures.start(call, f"recording {recording.id}", work)

    def _route(self, asked: Route | None) -> Route:
        return "llm" if llm_for(asked, self._llm) else "offline"


def _is_leased_to_a_job(call: Call, id_: int) -> bool:
    """Whether an operator's command should leave the step to the job runner that has leased it.

    Otherwise the LLM would be asked twice.
    """
    task = jobs.latest(call.db, captures.JOB, id_)
    is_leased = task and task.lease_expires_at and task.lease_expires_at > call.at
    return bool(is_leased) and call.caller.kind is CallerKind.OPERATOR


def _failing(call: Call, row: CaptureRow, error: SyncError) -> _Commit:
    """Records an error. After `Unavailable` the step is retried; any other ends the capture."""
    values: dict[str, object] = {"error": str(error)}
    values["report"] = row.report | {"outage": isinstance(error, Outage)}
    if not isinstance(error, Unavailable):
        values |= {"given_up": True, "encrypted_work": None}

    def commit() -> None:
        call.db.execute(update(capture_table).filter_by(id=row.id).values(values))

    return commit


def _content(new: api.NewCapture) -> bytes:
    if new.transcript is not None:
        return new.transcript.encode(errors="replace")
    try:
        return base64.b64decode(one_line(new.file or "").replace(" ", ""), validate=True)
    except (binascii.Error, ValueError):
        raise Invalid("file is not Base64. Send plain text as `transcript`.") from None
