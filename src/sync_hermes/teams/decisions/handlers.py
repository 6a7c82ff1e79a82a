from functools import partial

from sync_hermes.access.call import Handler, handles
from sync_hermes.api import captures as capture_api
from sync_hermes.api import decisions as api
from sync_hermes.api import fathom as fathom_api
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.language.llm import Llm
from sync_hermes.teams.decisions import captures, entries, history, retention, speakers
from sync_hermes.teams.decisions.capture_runner import CaptureRunner
from sync_hermes.teams.decisions.fathom.connections import Connections


def handlers(
    embedder: Embedder, cipher: Cipher, llm: Llm | None, fathom: Connections
) -> list[Handler]:
    runner = CaptureRunner(embedder, cipher, llm, fathom)
    return [
        handles(api.QUERY_HISTORY, partial(history.query_history, embedder)),
        handles(api.EXPORT_DECISIONS, partial(history.export_decisions, embedder)),
        handles(api.GET_DECISION, entries.get_decision),
        handles(api.ENTER_DECISION, partial(entries.enter_decision, embedder)),
        handles(api.AMEND_DECISION, partial(entries.amend_decision, embedder)),
        handles(api.TAG_OUTCOME, entries.tag_outcome),
        handles(capture_api.CAPTURE_DECISION, runner.capture),
        handles(capture_api.ADVANCE_CAPTURE, runner.advance),
        handles(capture_api.GET_CAPTURE, captures.get_capture),
        handles(capture_api.LIST_CAPTURES, captures.list_captures),
        handles(capture_api.GET_TRANSCRIPT, partial(retention.get_transcript, cipher)),
        handles(capture_api.SET_RETENTION, retention.set_retention),
        handles(capture_api.LIST_SPEAKERS, speakers.list_speakers),
        handles(capture_api.MATCH_SPEAKER, speakers.match_speaker),
        handles(fathom_api.CONNECT_FATHOM, fathom.connect),
        handles(fathom_api.DISCONNECT_FATHOM, fathom.disconnect),
        handles(fathom_api.BACKFILL_FATHOM, runner.backfill),
        handles(fathom_api.RECEIVE_DELIVERY, runner.receive),
    ]
