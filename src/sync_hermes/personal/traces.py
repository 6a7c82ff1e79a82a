"""Takes a person's names out of the records that are others', and stay."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

from sqlalchemy import Column, ColumnElement, Text, cast, delete, select, union, update

from sync_hermes.access.call import Call, Target
from sync_hermes.access.tables import teams
from sync_hermes.api.access import REMOVE_MEMBER
from sync_hermes.audit.log import OK
from sync_hermes.audit.operations import ids_of
from sync_hermes.audit.tables import audit_log
from sync_hermes.choices.tables import choices, scenarios
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Unavailable
from sync_hermes.core.named import Named
from sync_hermes.core.text import fold
from sync_hermes.decisions.captures import JOB
from sync_hermes.decisions.matching import Roster
from sync_hermes.decisions.models import Utterance
from sync_hermes.decisions.retention import UTTERANCES
from sync_hermes.decisions.speakers import Speakers
from sync_hermes.decisions.tables import (
    captures,
    decision_log,
    decision_participants,
    decision_revisions,
    meetings,
    speakers,
)
from sync_hermes.decisions.work import Work
from sync_hermes.ledger import jobs

GONE = "(erased)"


class _Names:
    """Tells the names that the call's team knows them by, also if they have left it."""

    def __init__(self, call: Call, handles: Collection[str]) -> None:
        self._person, self._speakers = call.person, Speakers(call)
        self._handles = set(map(fold, handles))
        settled = (row for row in self._speakers.known.values() if row.person_id == call.person.id)
        aliases = [*handles, *(row.name for row in settled)]
        self._roster = Roster([call.person], ((name, call.person) for name in aliases))

    def has_handle(self, handle: str | None) -> bool:
        return fold(handle or "") in self._handles

    def has(self, name: str | None) -> bool:
        if not name:
            return False
        known = self._speakers.known.get(fold(name))
        if known and known.settled:
            return bool(known.person_id == self._person.id)
        if member := self._speakers.person(name):
            return member.id == self._person.id
        address = known.address if known else None
        return self.has_handle(name) or bool(self._roster.match(name, address))

    def spoke_in(self, said: Collection[Utterance]) -> bool:
        heard = {(one.speaker, one.address) for one in said}
        return any(self.has(name) or self.has_handle(address) for name, address in heard)


def from_citations(call: Call, handles: Collection[str]) -> set[int]:
    """Gives the teams in which someone had cited them."""
    cited = {fold(handle).lstrip("@") for handle in handles}
    citing = (
        select(*choices.c["id", "moved_by"], scenarios.c.team_id)
        .join_from(choices, scenarios)
        .where(_in_the_tenant(call, scenarios.c.team_id), cast(choices.c.moved_by, Text) != "[]")
    )
    touched = set()
    for choice in call.db.execute(citing).all():
        rest = [one for one in choice.moved_by if fold(one).lstrip("@") not in cited]
        if rest != choice.moved_by:
            call.db.execute(update(choices).filter_by(id=choice.id).values(moved_by=rest))
            touched.add(choice.team_id)
    return touched


def from_meetings(call: Call, cipher: Cipher, handles: Collection[str], team_ids: set[int]) -> int:
    """Gives how many transcripts went."""
    gone = 0
    for team in _teams_that_knew_them(call, team_ids):
        there = replace(call, target=Target(person=call.person, team=team))
        names = _Names(there, handles)
        gone += _drop_transcripts(there, cipher, names) + _stop_captures(there, cipher, names)
        _unname_in_the_log(there, names)
        _unname_speakers(there, names)
    return gone


def _teams_that_knew_them(call: Call, present: set[int]) -> list[Named]:
    """Of a team that they left, only the audit log may tell."""
    own, log = call.person.id, audit_log.c
    earlier = union(
        select(speakers.c.team_id).filter_by(person_id=own),
        select(decision_log.c.team_id).join(decision_participants).filter_by(person_id=own),
        select(log.team_id)
        .filter_by(operation=REMOVE_MEMBER.name, outcome=OK)
        .where(log.person_id.in_(ids_of(call, call.person))),
    )
    theirs = teams.c.id.in_(present) | teams.c.id.in_(earlier)
    listed = select(*teams.c["id", "handle"]).where(theirs).order_by(teams.c.id)
    return [Named(*row) for row in call.db.execute(listed)]


def _drop_transcripts(call: Call, cipher: Cipher, names: _Names) -> int:
    """Whole, since what others answered repeats what they said."""
    gone = 0
    for id_, text in _decrypted(call, cipher, meetings.c.encrypted_transcript):
        if names.spoke_in(UTTERANCES.validate_json(text)):
            gone += 1
            call.db.execute(update(meetings).filter_by(id=id_).values(encrypted_transcript=None))
    return gone


def _stop_captures(call: Call, cipher: Cipher, names: _Names) -> int:
    """One that has not ended holds their words, and would log their name. No step is saved now."""
    stopped = {"encrypted_work": None, "given_up": True, "steps": captures.c.steps + 1}
    why, gone = "Someone who spoke in it was erased, and its transcript with them.", 0
    for id_, text in _decrypted(call, cipher, captures.c.encrypted_work):
        if names.spoke_in(Work.model_validate_json(text).utterances or ()):
            gone += 1
            call.db.execute(update(captures).filter_by(id=id_).values(**stopped, error=why))
            jobs.settle(call, JOB, id_, succeeded=False)
    return gone


def _decrypted(call: Call, cipher: Cipher, column: Column[str]) -> Iterator[tuple[int, str]]:
    """The team's, one at a time."""
    kept = select(column.table.c.id).filter_by(team_id=call.team.id).where(column.is_not(None))
    for id_ in call.db.scalars(kept).all():
        token = call.db.execute(select(column).filter_by(id=id_)).scalar_one()
        with suppress(Unavailable):  # The key is lost, and an erasure must not wait for it.
            yield id_, cipher.decrypt(token)


def _unname_in_the_log(call: Call, names: _Names) -> None:
    parts, revisions = decision_participants.c, decision_revisions.c
    log = select(decision_log.c.id).filter_by(team_id=call.team.id)
    unmatched = parts.decision_id.in_(log) & parts.person_id.is_(None)
    spelt = call.db.scalars(select(parts.folded).where(unmatched).distinct())
    theirs = unmatched & parts.folded.in_(list(filter(names.has, spelt)))
    call.db.execute(
        delete(decision_participants).where(theirs | (parts.person_id == call.person.id))
    )
    listed = select(revisions.id, revisions.before).where(revisions.decision_id.in_(log))
    for id_, before in call.db.execute(listed).all():
        if (cleaned := _without(before, names)) != before:
            call.db.execute(update(decision_revisions).filter_by(id=id_).values(before=cleaned))


def _without(before: dict[str, Any], names: _Names) -> dict[str, Any]:
    """The fields that a revision changed, as they were."""
    cleaned, spelt = deepcopy(before), set()
    for one in cleaned.get("participants", ()):
        if names.has_handle(one["person"]) if one["person"] else names.has(one["name"]):
            spelt |= {one["name"], one["person"] or one["name"]}
            one.update(name=GONE, person=None)
    if before.get("owner") in spelt or names.has(before.get("owner")):
        cleaned["owner"] = GONE
    return cleaned


def _unname_speakers(call: Call, names: _Names) -> None:
    ours = {"team_id": call.team.id}
    theirs = list(filter(names.has, call.db.scalars(select(speakers.c.folded).filter_by(**ours))))
    call.db.execute(delete(speakers).filter_by(**ours).where(speakers.c.folded.in_(theirs)))
    for id_, report in call.db.execute(select(*captures.c["id", "report"]).filter_by(**ours)).all():
        heard = report.get("unmatched_speakers", [])
        if (rest := [name for name in heard if not names.has(name)]) != heard:
            cleaned = report | {"unmatched_speakers": rest}
            call.db.execute(update(captures).filter_by(id=id_).values(report=cleaned))


def _in_the_tenant(call: Call, team_id: ColumnElement[int]) -> ColumnElement[bool]:
    return team_id.in_(select(teams.c.id).filter_by(tenant_id=call.caller.tenant_id))
