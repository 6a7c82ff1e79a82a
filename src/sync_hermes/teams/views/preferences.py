"""Delegation preferences: whom each person says they would let decide for them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import delete, func, insert, select, tuple_

from sync_hermes.access import directory, membership, permissions
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.tables import members, people
from sync_hermes.api import trust as api
from sync_hermes.api.choice_table import BadRow, listing
from sync_hermes.core.errors import Forbidden, Invalid, TooLarge
from sync_hermes.core.named import Named
from sync_hermes.core.sql import chunks
from sync_hermes.core.text import fold, shorten
from sync_hermes.teams.views.tables import preferences

_Stated = Mapping[tuple[Named, str | None], Sequence[Named]]  # By person and category.


def handlers() -> list[Handler]:
    return [
        handles(api.SET_PREFERENCE, set_preference),
        handles(api.LIST_PREFERENCES, list_preferences),
        handles(api.IMPORT_PREFERENCES, import_preferences),
    ]


def set_preference(call: Call, new: api.NewPreference) -> api.Preference:
    call.target.person = permissions.visible_person(call, new.person)
    directory.lock_tenant(call)
    by_handle = directory.with_aliases(call, membership.members_by_handle(call))
    if strangers := [
        one for one in (call.person.handle, *new.delegates) if fold(one) not in by_handle
    ]:
        raise Invalid(f"{_no_member(call, strangers[0])}. `sync-hermes team members` lists them.")
    delegates = list(dict.fromkeys(by_handle[fold(handle)] for handle in new.delegates))
    _replace(call, {(call.person, new.category): delegates})
    return api.Preference(category=new.category, delegates=[one.handle for one in delegates])


def list_preferences(call: Call, query: api.PreferenceQuery) -> api.Preferences:
    call.target.person = permissions.visible_person(call, query.person)
    theirs = (
        select(preferences.c.category, people.c.handle)
        .join_from(preferences, people, people.c.id == preferences.c.delegate_id)
        .where(preferences.c.team_id == call.team.id, preferences.c.person_id == call.person.id)
        .order_by(preferences.c.folded, preferences.c.rank)
    )
    stated = defaultdict(list)
    for category, handle in call.db.execute(theirs):
        stated[category].append(handle)
    found = [api.Preference(category=kind, delegates=to) for kind, to in stated.items()]
    page = found[query.offset :][: query.limit]
    return api.Preferences(
        team=call.team.handle, person=call.person.handle, preferences=page, total=len(found)
    )


def import_preferences(call: Call, new: api.NewPreferences) -> api.ImportedPreferences:
    directory.lock_tenant(call)
    role = permissions.authorize_team(call, new.team)
    by_handle = directory.with_aliases(call, membership.members_by_handle(call))
    bad_rows = [
        BadRow(line=row.line or position, cause=_no_member(call, handle))
        for position, row in enumerate(new.rows, 1)
        for handle in (row.person, row.delegate)
        if fold(handle) not in by_handle
    ]
    if bad_rows:
        raise Invalid(
            f"Nothing was imported, because of {listing(bad_rows)}\n"
            "Mend the names, or add those people with `sync-hermes team add-member`."
        )
    if refused := permissions.cannot_speak_for(call, role, {row.person: 0 for row in new.rows}):
        raise Forbidden(
            f"Nothing was imported: you may not speak for {shorten(', '.join(refused), 200)}. "
            "They can set their own preferences, or the operator can import them."
        )
    spelt = {fold(row.category or ""): row.category for row in reversed(new.rows)}
    stated: dict[tuple[Named, str | None], dict[Named, None]] = defaultdict(dict)
    for row in new.rows:
        whose = by_handle[fold(row.person)], spelt[fold(row.category or "")]
        stated[whose][by_handle[fold(row.delegate)]] = None
    _replace(call, {whose: list(delegates) for whose, delegates in stated.items()})
    return api.ImportedPreferences(preferences=len(stated), people=len({one for one, _ in stated}))


def categories_stated(call: Call) -> list[str]:
    """Returns the person's own categories. Other members' are free text, so they are left out."""
    theirs = select(preferences.c.category).filter_by(
        team_id=call.team.id, person_id=call.person.id
    )
    return sorted(filter(None, call.db.scalars(theirs.distinct())))


def delegates_for(call: Call, category: str | None) -> dict[int, list[int]]:
    """Maps each member's id to their delegates for the category, or else their general ones."""
    enrolled = select(members.c.person_id).filter_by(team_id=call.team.id)
    listed = (
        select(*preferences.c["folded", "person_id", "delegate_id"])
        .where(preferences.c.team_id == call.team.id, preferences.c.person_id.in_(enrolled))
        .where(preferences.c.folded.in_(["", fold(category or "")]))
        .order_by(preferences.c.person_id, preferences.c.rank)
    )
    general: dict[int, list[int]] = defaultdict(list)
    particular: dict[int, list[int]] = defaultdict(list)
    for folded, person_id, delegate_id in call.db.execute(listed):
        (particular if folded else general)[person_id].append(delegate_id)
    return {**general, **particular}


def _replace(call: Call, stated: _Stated) -> None:
    team = preferences.c.team_id == call.team.id
    for (person, _), delegates in stated.items():
        if len(delegates) > api.MOST_DELEGATES:
            raise TooLarge(f"{person.handle} names over {api.MOST_DELEGATES} for one category.")
    whose = tuple_(preferences.c.person_id, preferences.c.folded)
    for part in chunks([(person.id, fold(category or "")) for person, category in stated], 500):
        call.db.execute(delete(preferences).where(team, whose.in_(part)))
    rows = [
        {
            "team_id": call.team.id,
            "person_id": person.id,
            "folded": fold(category or ""),
            "category": category,
            "delegate_id": delegate.id,
            "rank": rank,
        }
        for (person, category), delegates in stated.items()
        for rank, delegate in enumerate(delegates)
    ]
    if rows:
        call.db.execute(insert(preferences), rows)
    categories = func.count(preferences.c.folded.distinct())
    crowded = select(preferences.c.person_id).where(team).group_by(preferences.c.person_id)
    if call.db.scalar(crowded.having(categories > api.MOST_CATEGORIES).limit(1)):
        raise TooLarge(f"A person may have preferences for {api.MOST_CATEGORIES} categories.")


def _no_member(call: Call, handle: str) -> str:
    return f"'{shorten(handle)}' is no member of {call.team.handle}"
