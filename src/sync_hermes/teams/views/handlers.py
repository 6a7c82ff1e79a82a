from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import TypeVar

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.permissions import visible_person
from sync_hermes.api import team_views as api
from sync_hermes.api.trust import GET_TRUST_RECOMMENDATION, TrustQuery, TrustRecommendation
from sync_hermes.people.editions.store import AsOf, may_see_current
from sync_hermes.people.signals.text import TextReader
from sync_hermes.teams.views import preferences
from sync_hermes.teams.views.alignment import closest_to
from sync_hermes.teams.views.relevant_voices import relevant_voices_of
from sync_hermes.teams.views.scope import Scope
from sync_hermes.teams.views.situation import category_of, situation_of
from sync_hermes.teams.views.store import Views
from sync_hermes.teams.views.trust import trust_of
from sync_hermes.teams.views.voice_equity import voice_of

_View = TypeVar("_View", bound=api.View)


def handlers(reader: TextReader) -> list[Handler]:
    return [
        handles(api.GET_TEAM_ALIGNMENT, get_team_alignment),
        handles(api.GET_ALIGNMENT_MAP, get_alignment_map),
        handles(api.GET_VOICE_EQUITY, get_voice_equity),
        handles(api.GET_FAULT_LINES, get_fault_lines),
        handles(api.FIND_RELEVANT_VOICES, partial(find_relevant_voices, reader)),
        handles(GET_TRUST_RECOMMENDATION, partial(get_trust_recommendation, reader)),
    ]


def get_team_alignment(call: Call, query: api.OwnViewQuery) -> api.Alignment:
    with _views(call) as views:
        scope = _asked(views, query)
        view = views.alignment(scope)
        if viewer := _viewer(call, scope, query):
            view.most_like_you = list(islice(closest_to(scope, *viewer), query.limit))
    del view.most_aligned[query.limit :], view.most_divergent[query.limit :]
    return _dated(call, view)


def get_alignment_map(call: Call, query: api.OwnViewQuery) -> api.AlignmentMap:
    with _views(call) as views:
        scope = _asked(views, query)
        stored = views.alignment_map(scope)
    if viewer := _viewer(call, scope, query):
        stored.view.you = stored.place_of(viewer[0])
    return _dated(call, stored.view)


def get_voice_equity(call: Call, query: api.ViewQuery) -> api.VoiceEquity:
    with _views(call) as views:
        view = voice_of(_asked(views, query))
    del view.voices[query.limit :], view.never_cited[query.limit :]
    return _dated(call, view)


def get_fault_lines(call: Call, query: api.OwnViewQuery) -> api.FaultLines:
    with _views(call) as views:
        scope = _asked(views, query)
        stored = views.fault_lines(scope)
    view = stored.view
    if (viewer := _viewer(call, scope, query)) and (camp := stored.camp_of[viewer[0]]) >= 0:
        view.your_camp = view.camps[camp].name
    del view.fault_lines[query.limit :], view.common_ground[query.limit :]
    return _dated(call, view)


def find_relevant_voices(
    reader: TextReader, call: Call, query: api.VoicesQuery
) -> api.RelevantVoices:
    with _views(call) as views:
        situation = situation_of(query.question, views.whole.record, reader)
        return _dated(call, relevant_voices_of(views.whole, situation, query.limit))


def get_trust_recommendation(
    reader: TextReader, call: Call, query: TrustQuery
) -> TrustRecommendation:
    call.target.person = visible_person(call, query.person)
    with _views(call) as views:
        category = query.category
        if query.question and not category:
            stated = preferences.categories_stated(call)
            category = category_of(query.question, stated, views.whole.record, reader)
        delegates = preferences.delegates_for(call, category)
        return _dated(call, trust_of(views.whole, call.person, category, delegates, query.limit))


@contextmanager
def _views(call: Call) -> Iterator[Views]:
    views = Views(call, current=may_see_current(call))
    yield views
    views.save()


def _dated(call: Call, view: _View) -> _View:
    if may_see_current(call):
        return view
    as_of = AsOf.for_caller(call)
    view.as_of, view.summary = as_of.time, as_of.added_to(view.summary)
    return view


def _asked(views: Views, query: api.ViewQuery) -> Scope:
    return views.whole.narrowed(views.whole.breakdowns.part(query.category, query.quarter))


def _viewer(call: Call, scope: Scope, query: api.OwnViewQuery) -> tuple[int, str] | None:
    """Returns the viewer's index in the record and their handle, or None if they are not in it."""
    if not (query.person or call.caller.person):
        return None
    person = visible_person(call, query.person)
    place = scope.record.place_of(person.id)
    return None if place is None else (place, person.handle)
