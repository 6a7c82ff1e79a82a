"""Records the speakers in a team's meetings, and which member each one is."""

from collections.abc import Mapping

from sqlalchemy import select, update

from sync_hermes.access import erasures
from sync_hermes.access.call import Call
from sync_hermes.access.directory import lock_tenant, with_aliases
from sync_hermes.access.membership import members_by_handle
from sync_hermes.api import captures as api
from sync_hermes.core.errors import Invalid
from sync_hermes.core.named import Named
from sync_hermes.core.sql import upsert
from sync_hermes.core.text import fold, shorten
from sync_hermes.teams.decisions.speaker_matching import SpeakerMatcher, is_label, likely_handles
from sync_hermes.teams.decisions.tables import decision_log, decision_participants, speakers

_LONGEST_NAME = 200


class Speakers:
    """The known speakers of the call's team."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self.members = with_aliases(call, members_by_handle(call))
        by_id = {one.id: one for one in self.members.values()}
        listed = select(speakers).filter_by(team_id=call.team.id).order_by(speakers.c.folded)
        self.known = {row.folded: row for row in call.db.execute(listed)}
        settled = [row for row in self.known.values() if row.settled]
        self._settled = {row.folded: by_id.get(row.person_id) for row in settled}
        aliases = [(name, one) for name, one in self.members.items() if name != fold(one.handle)]
        aliases += [(row.name, by_id[row.person_id]) for row in settled if row.person_id in by_id]
        self.matcher = SpeakerMatcher(by_id.values(), aliases)

    def person(self, name: str) -> Named | None:
        if fold(name) in self._settled:
            return self._settled[fold(name)]
        known = self.known.get(fold(name))
        return self.matcher.match(name, known.address if known else None)

    def erased(self, heard: Mapping[str, str | None]) -> set[str]:
        """Returns the names that match no member, but match the handle of an erased person."""
        guesses = {
            name: likely_handles(name, address)
            for name, address in heard.items()
            if fold(name) not in self._settled and not self.matcher.match(name, address)
        }
        gone = erasures.find_erased(self._call, {one for ones in guesses.values() for one in ones})
        return {name for name, handles in guesses.items() if handles & gone}

    def note(self, heard: Mapping[str, str | None]) -> "Speakers":
        """Saves these names with their email addresses, and returns the updated speakers."""
        rows = {}
        for name, address in heard.items():
            known = self.known.get(fold(name))
            if (
                len(name) <= _LONGEST_NAME
                and not is_label(name)
                and not (known and known.address == (address or known.address))
            ):
                kept = {
                    "person_id": known and known.person_id,
                    "settled": bool(known and known.settled),
                }
                rows[fold(name)] = {"folded": fold(name), "name": name, "address": address, **kept}
        team = {"team_id": self._call.team.id}
        upsert(
            self._call.db, speakers, ["team_id", "folded"], [team | row for row in rows.values()]
        )
        return Speakers(self._call)


def list_speakers(call: Call, query: api.TeamPage) -> api.Speakers:
    known = Speakers(call)
    matched = [(row, known.person(row.name)) for row in known.known.values()]
    matched.sort(key=lambda one: one[1] is not None or one[0].settled)
    page = [
        api.Speaker(
            name=row.name,
            person=person.handle if person else None,
            suggestions=[] if person else known.matcher.suggestions(row.name, row.address),
        )
        for row, person in matched[query.offset :][: query.limit]
    ]
    return api.Speakers(speakers=page, total=len(matched))


def match_speaker(call: Call, new: api.NewAlias) -> api.Speaker:
    if is_label(new.name):
        raise Invalid(
            f"'{new.name}' is someone else in each meeting. Name the member in the decision "
            "itself, with `sync-hermes decision amend`."
        )
    lock_tenant(call)
    person = call.target.person = Speakers(call).members.get(fold(new.person or ""))
    if new.person and not person:
        raise Invalid(f"'{shorten(new.person)}' is no member of {call.team.handle}.")
    alias = {"name": new.name, "person_id": person and person.id, "settled": True}
    whose = {"team_id": call.team.id, "folded": fold(new.name)}
    upsert(call.db, speakers, list(whose), [whose | alias])

    # The new alias may also resolve other spellings of the name in logged decisions.
    known, parts = Speakers(call), decision_participants
    in_team = parts.c.decision_id.in_(select(decision_log.c.id).filter_by(team_id=call.team.id))
    named = select(*parts.c["folded", "name", "person_id"]).where(in_team).distinct()
    for folded, name, before in call.db.execute(named).all():
        now = known.person(name)
        if (now and now.id != before) or (folded == fold(new.name) and not now):
            renamed = update(parts).where(in_team, parts.c.folded == folded)
            call.db.execute(renamed.values(person_id=now and now.id))
    return api.Speaker(name=new.name, person=person.handle if person else None)
