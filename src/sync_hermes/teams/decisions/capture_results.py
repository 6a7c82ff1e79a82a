"""A capture's last step: verifies the findings and adds them to the log in one transaction."""

from collections import Counter
from typing import Any

from sqlalchemy import insert, select

from sync_hermes.access.call import Call
from sync_hermes.api.decisions import Details, Standing
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.text import fold, shorten
from sync_hermes.teams.decisions import retention, store
from sync_hermes.teams.decisions.capture_state import CaptureState
from sync_hermes.teams.decisions.extraction.speech import Speech
from sync_hermes.teams.decisions.extraction.verifier import Dropped, Verifier
from sync_hermes.teams.decisions.models import is_quoted
from sync_hermes.teams.decisions.speakers import Speakers
from sync_hermes.teams.decisions.tables import decision_log, meetings

_OFFLINE = "the offline model is often wrong"
_MOST_UNMATCHED = 50


def meeting_of(call: Call, speech: Speech) -> int | None:
    known = select(meetings.c.id).filter_by(team_id=call.team.id, digest=speech.digest)
    id_: int | None = call.db.scalar(known)
    return id_


def _without(names: set[str], details: Details) -> Details:
    gone = set(map(fold, names))
    rest = {
        field: tuple(name for name in getattr(details, field) or () if fold(name) not in gone)
        for field in ("proposed_by", "supported_by", "objected_by")
    }
    owner = None if fold(details.owner or "") in gone else details.owner
    return details.model_copy(update={**rest, "owner": owner})


class CaptureResults:
    """The constructor does the slow verifying and embedding, and `enter` does the writing."""

    def __init__(
        self, work: CaptureState, speech: Speech, embedder: Embedder, cipher: Cipher
    ) -> None:
        self._work, self._speech, self._cipher = work, speech, cipher
        self._verifier = Verifier(speech, embedder)
        self._found, self._dropped = self._verifier.verify(work.findings)
        self._vectors = [
            store.embedding_of(embedder, one.decision.text, one.decision.rationale)
            for one in self._found
        ]

    def enter(self, call: Call) -> dict[str, Any]:
        """Writes the meeting and its decisions, and returns the report. Needs the tenant's lock."""
        known = meeting_of(call, self._speech)
        if known and not self._work.again:
            return {"meeting": known, "duplicate": True}
        spoke = {one.speaker: one.address for one in self._speech.utterances if one.speaker}
        speakers = Speakers(call)
        erased = speakers.erased(dict.fromkeys(self._participants()) | spoke)
        heard = {name: address for name, address in spoke.items() if name not in erased}
        speakers = speakers.note(heard)
        meeting_id = known or self._add_meeting(call, may_keep=heard == spoke)
        held_on = call.db.scalar(select(meetings.c.held_on).filter_by(id=meeting_id))
        # Include rejected entries, so that a second capture does not bring them back. Include that
        # day's other meetings, in case one is this transcript with a line more or less.
        related = (decision_log.c.meeting_id == meeting_id) | (decision_log.c.decided_on == held_on)
        listed = select(*decision_log.c["text", "quote"]).filter_by(team_id=call.team.id)
        rows = call.db.execute(listed.where(related)).all()
        logged = [row for row in rows if row.quote is not None]
        # Erasing a speaker removes the quote.
        unquoted = {row.text for row in rows if row.quote is None}
        by_the_erased = [one for one in self._speech.utterances if one.speaker in erased]

        entered: Counter[Standing] = Counter()
        for one, vector in zip(self._found, self._vectors, strict=True):
            is_theirs = is_quoted(by_the_erased, one.decision.quote, one.lines)
            if (is_theirs and one.decision.text in unquoted) or any(
                self._verifier.is_logged(one, row.text, row.quote) for row in logged
            ):
                self._dropped[Dropped.REPEATED.value] += 1
                continue
            doubt = _OFFLINE if self._work.route == "offline" else one.doubt
            standing = Standing.CANDIDATE if doubt else Standing.CONFIRMED
            entered[standing] += 1
            store.add(
                call,
                _without(erased, one.decision),
                speakers,
                **one.decision.model_dump(include={"text", "confidence"}),
                quote=None if is_theirs else one.decision.quote,
                meeting_id=meeting_id,
                decided_on=held_on,
                standing=standing,
                route=self._work.route,
                lines=one.lines,
                doubt=doubt,
                vector=vector,
            )
        return {
            "meeting": meeting_id,
            "confirmed": entered[Standing.CONFIRMED],
            "candidates": entered[Standing.CANDIDATE],
            "dropped": dict(self._dropped),
            "unmatched_speakers": [name for name in heard if not speakers.person(name)][
                :_MOST_UNMATCHED
            ],
        }

    def _participants(self) -> list[str]:
        parts = (names for one in self._found for names in one.decision.parts().values())
        return [name for names in parts for name in names]

    def _add_meeting(self, call: Call, *, may_keep: bool) -> int:
        held_on = self._work.held_on or call.at.date()
        transcript = retention.UTTERANCES.dump_json(list(self._speech.utterances)).decode()
        meeting = {
            "team_id": call.team.id,
            "digest": self._speech.digest,
            "title": shorten(self._work.title or f"Meeting of {held_on}", 200),
            "held_on": held_on,
            "captured_at": call.at,
            "encrypted_transcript": self._cipher.encrypt(transcript)
            if may_keep and retention.days_kept(call)
            else None,
        }
        id_: int = call.db.execute(insert(meetings).returning(meetings.c.id), meeting).scalar_one()
        return id_
