"""The handler that finds a person's precedents."""

from functools import partial

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.api import precedents as api
from sync_hermes.people.precedents.search import PrecedentSearch
from sync_hermes.people.precedents.wording import NEAR, TELLING, write_precedents


def handlers(search: PrecedentSearch) -> list[Handler]:
    return [handles(api.FIND_PRECEDENTS, partial(find_precedents, search))]


def find_precedents(
    search: PrecedentSearch, call: Call, query: api.PrecedentQuery
) -> api.Precedents:
    if query.situation is None:
        heading, found = TELLING, search.most_telling(call.db, call.person.id)
    else:
        heading, found = NEAR, search.find(call.db, call.person.id, query.situation).precedents
    known = set(query.known)
    return api.Precedents(
        precedents=[one for one in found if one.id not in known],
        block=write_precedents(heading, found, known),
    )
