"""Removes an erased person's names and words from records that belong to others, and remain."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Text, cast, delete, select, union, update

from sync_hermes.access.audit.handlers import ids_of
from sync_hermes.access.audit.log import OK
from sync_hermes.access.audit.tables import audit_log
from sync_hermes.access.call import Call, Target
from sync_hermes.access.tables import aliases, team_aliases, teams
from sync_hermes.api.access import REMOVE_MEMBER
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Unavailable
from sync_hermes.core.named import Named
from sync_hermes.core.text import fold
from sync_hermes.people.choices.tables import choices, pending_choices, scenarios
from sync_hermes.teams.decisions.capture_state import CaptureState
from sync_hermes.teams.decisions.captures import stop_capture
from sync_hermes.teams.decisions.models import Utterance, is_quoted
from sync_hermes.teams.decisions.retention import UTTERANCES
from sync_hermes.teams.decisions.speaker_matching import SpeakerMatcher
from sync_hermes.teams.decisions.speakers import Speakers
from sync_hermes.teams.decisions.tables import (
    captures,
    decision_log,
    decision_participants,
    decision_revisions,
    meetings,
    speakers,
)

ERASED_NAME = "(erased)"


class Handles(NamedTuple):
    """A person's handle and aliases, by where they apply. An erasure removes them only there."""

    everywhere: set[str]
    by_team: dict[int, set[str]]

    def in_team(self, team_id: int) -> set[str]:
        return self.everywhere.union(self.by_team.get(team_id, ()))


def handles_of(call: Call, team_ids: Collection[int], *, in_every_team: bool) -> Handles:
    """Returns the handle and aliases of the call's person, who has been in `team_ids`.

    `in_every_team` says whether their own handle refers to them in all other teams too.
    """
    person = call.person
    everywhere = set(call.db.scalars(select(aliases.c.handle).filter_by(person_id=person.id)))
    by_team: dict[int, set[str]] = defaultdict(set)
    theirs = select(*team_aliases.c["team_id", "handle"]).filter_by(person_id=person.id)
    for team_id, alias in call.db.execute(theirs):
        by_team[team_id].add(alias)
    if in_every_team:
        everywhere.add(person.handle)
    else:
        for team_id in team_ids:
            by_team[team_id].add(person.handle)
    return Handles(everywhere, by_team)


class _Names:
    """Recognises the person's names in the call's team, even if they have left it."""

    def __init__(self, call: Call, handles: Collection[str]) -> None:
        self._person, self._speakers = call.person, Speakers(call)
        self._handles = set(map(fold, handles))
        settled = (row for row in self._speakers.known.values() if row.person_id == call.person.id)
        aliases = [*handles, *(row.name for row in settled)]
        self._roster = SpeakerMatcher([call.person], ((name, call.person) for name in aliases))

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

    def said_by_them(self, said: Collection[Utterance]) -> list[Utterance]:
        heard = {(one.speaker, one.address) for one in said}
        theirs = {who for who in heard if self.has(who[0]) or self.has_handle(who[1])}
        return [one for one in said if (one.speaker, one.address) in theirs]


def remove_from_citations(call: Call, handles: Handles) -> set[int]:
    """Removes the person from every `moved_by`. Returns the ids of the teams that cited them."""
    touched = set()
    for table, team_id, source in (
        (choices, scenarios.c.team_id, choices.join(scenarios)),
        (pending_choices, pending_choices.c.team_id, pending_choices),
    ):
        citing = (
            select(*table.c["id", "moved_by"], team_id)
            .select_from(source)
            .where(_in_the_tenant(call, team_id), cast(table.c.moved_by, Text) != "[]")
        )
        for choice in call.db.execute(citing).all():
            cited = {fold(handle).lstrip("@") for handle in handles.in_team(choice.team_id)}
            rest = [one for one in choice.moved_by if fold(one).lstrip("@") not in cited]
            if rest != choice.moved_by:
                call.db.execute(update(table).filter_by(id=choice.id).values(moved_by=rest))
                touched.add(choice.team_id)
    return touched


def remove_from_meetings(
    call: Call, cipher: Cipher, handles: Handles, knew_them: list[Named]
) -> int:
    """Removes the person from meetings and decisions. Returns how many transcripts were deleted."""
    gone = 0
    for team in knew_them:
        there = replace(call, target=Target(person=call.person, team=team))
        names = _Names(there, handles.in_team(team.id))
        _delete_unattributed_quotes(there)
        gone += _drop_transcripts(there, cipher, names) + _stop_captures(there, cipher, names)
        _remove_from_decisions(there, names)
        _remove_from_speakers(there, names)
    return gone


def present_and_former_teams(call: Call, present: set[int]) -> list[Named]:
    """Returns the person's present and former teams. Only the audit log may show a former one."""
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
    """Deletes each transcript in which they spoke, whole, since replies repeat what they said."""
    gone = 0
    for id_, text in _decrypted(call, cipher, meetings.c.encrypted_transcript):
        if theirs := names.said_by_them(UTTERANCES.validate_json(text)):
            gone += 1
            call.db.execute(update(meetings).filter_by(id=id_).values(encrypted_transcript=None))
            logged = select(*decision_log.c["id", "quote", "lines"]).filter_by(meeting_id=id_)
            for row in call.db.execute(logged).all():
                if row.quote and is_quoted(theirs, row.quote, row.lines):
                    call.db.execute(update(decision_log).filter_by(id=row.id).values(quote=None))
    return gone


def _delete_unattributed_quotes(call: Call) -> None:
    """Deletes the quotes of decisions they took part in, if no transcript shows who said them."""
    kept = select(meetings.c.id).where(meetings.c.encrypted_transcript.is_not(None))
    theirs = select(decision_participants.c.decision_id).filter_by(person_id=call.person.id)
    no_transcript = decision_log.c.meeting_id.is_(None) | decision_log.c.meeting_id.not_in(kept)
    log = update(decision_log).filter_by(team_id=call.team.id)
    call.db.execute(log.where(no_transcript, decision_log.c.id.in_(theirs)).values(quote=None))


def _stop_captures(call: Call, cipher: Cipher, names: _Names) -> int:
    """Stops unfinished captures in which they spoke, which hold their words and name."""
    why, gone = "Someone who spoke in it was erased, and its transcript with them.", 0
    for id_, text in _decrypted(call, cipher, captures.c.encrypted_work):
        if names.said_by_them(CaptureState.model_validate_json(text).utterances or ()):
            gone += 1
            stop_capture(call, id_, why)
    return gone


def _decrypted(call: Call, cipher: Cipher, column: Column[str]) -> Iterator[tuple[int, str]]:
    """Yields the id and decrypted value of each of the team's rows, one at a time."""
    kept = select(column.table.c.id).filter_by(team_id=call.team.id).where(column.is_not(None))
    for id_ in call.db.scalars(kept).all():
        token = call.db.execute(select(column).filter_by(id=id_)).scalar_one()
        with suppress(Unavailable):  # A lost key must not block an erasure.
            yield id_, cipher.decrypt(token)


def _remove_from_decisions(call: Call, names: _Names) -> None:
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
    """Returns a revision's earlier field values, with the person's name replaced."""
    cleaned, spelt = deepcopy(before), set()
    for one in cleaned.get("participants", ()):
        if names.has_handle(one["person"]) if one["person"] else names.has(one["name"]):
            spelt |= {one["name"], one["person"] or one["name"]}
            one.update(name=ERASED_NAME, person=None)
    if before.get("owner") in spelt or names.has(before.get("owner")):
        cleaned["owner"] = ERASED_NAME
    return cleaned


def _remove_from_speakers(call: Call, names: _Names) -> None:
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
