"""Takes a person's names out of the records that are others', and stay."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Text, cast, delete, select, update

from sync_hermes.access.call import Call
from sync_hermes.access.tables import teams
from sync_hermes.choices.tables import choices, scenarios
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Unavailable
from sync_hermes.core.text import fold
from sync_hermes.decisions import tables as decisions
from sync_hermes.decisions.retention import UTTERANCES

GONE = "(erased)"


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
    """Gives how many transcripts went. In each team they go by the names it knows them by."""
    own, speakers, parts = call.person.id, decisions.speakers, decisions.decision_participants
    known = call.db.execute(select(*speakers.c["team_id", "name"]).filter_by(person_id=own)).all()
    gone = 0
    for team_id in sorted(team_ids | {team_id for team_id, _ in known}):
        names = set(map(fold, [*handles, *(name for at, name in known if at == team_id)]))
        gone += _drop_transcripts(call, cipher, team_id, names)
        log = select(decisions.decision_log.c.id).filter_by(team_id=team_id)
        call.db.execute(
            delete(parts).where(parts.c.decision_id.in_(log), parts.c.folded.in_(names))
        )
        call.db.execute(
            delete(speakers).filter_by(team_id=team_id).where(speakers.c.folded.in_(names))
        )
        revisions, captures = decisions.decision_revisions.c, decisions.captures.c
        _unname(call, revisions.before, revisions.decision_id.in_(log), names)
        _unname(call, captures.report, captures.team_id == team_id, names)
    for table in (speakers, parts):
        call.db.execute(delete(table).filter_by(person_id=own))
    return gone


def _drop_transcripts(call: Call, cipher: Cipher, team_id: int, names: set[str]) -> int:
    """Whole, since what others answered repeats what they said."""
    meetings, gone = decisions.meetings, 0
    kept = select(meetings.c.id).filter_by(team_id=team_id)
    for id_ in call.db.scalars(kept.where(meetings.c.encrypted_transcript.is_not(None))).all():
        token = call.db.execute(
            select(meetings.c.encrypted_transcript).filter_by(id=id_)
        ).scalar_one()
        try:
            said = UTTERANCES.validate_json(cipher.decrypt(token))
        except Unavailable:  # The key is lost, and an erasure must not wait for it.
            continue
        if any(fold(one.speaker or "") in names for one in said):
            gone += 1
            call.db.execute(update(meetings).filter_by(id=id_).values(encrypted_transcript=None))
    return gone


def _unname(call: Call, column: Any, where: ColumnElement[bool], names: set[str]) -> None:
    def without(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(without, value))
        return GONE if isinstance(value, str) and fold(value) in names else value

    for id_, value in call.db.execute(select(column.table.c.id, column).where(where)).all():
        if (cleaned := without(value)) != value:
            call.db.execute(update(column.table).filter_by(id=id_).values({column.name: cleaned}))


def _in_the_tenant(call: Call, team_id: ColumnElement[int]) -> ColumnElement[bool]:
    return team_id.in_(select(teams.c.id).filter_by(tenant_id=call.caller.tenant_id))
