"""Handlers that report a person's lift and a team's evaluation."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, func, select

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.membership import teams_with_private
from sync_hermes.access.tables import members, teams
from sync_hermes.api import evaluation as api
from sync_hermes.api.evaluation import Condition
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import NotFound
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.language.llm import Llm
from sync_hermes.core.named import Named
from sync_hermes.core.text import shorten
from sync_hermes.people.editions.store import AsOf, may_see_current
from sync_hermes.people.evaluation.agent_predictor import start_prediction, submit_prediction
from sync_hermes.people.evaluation.context_features import ContextFeatures
from sync_hermes.people.evaluation.contexts import Contexts
from sync_hermes.people.evaluation.outcomes import load_scored
from sync_hermes.people.evaluation.replay import Replayer, count_pending, predictor_name
from sync_hermes.people.evaluation.reports import (
    Figures,
    figures_of,
    gaps_of,
    hide_small_samples,
    hindsight_of,
    summary_of,
)
from sync_hermes.people.evaluation.staleness import Stamp, stamp_of
from sync_hermes.people.evaluation.tables import IS_BY_AGENT, snapshots
from sync_hermes.people.evaluation.team_figures import edition_figures, team_figures
from sync_hermes.people.profiles.tables import feedback
from sync_hermes.people.signals.text import TextReader

# Condition D is left out, since it would tell a person how their colleagues voted.
_OWN_CONDITIONS = [condition for condition in Condition if condition is not Condition.D]
_AGENT_CONDITIONS = [Condition.A, Condition.C]


def handlers(
    embedder: Embedder,
    reader: TextReader,
    cipher: Cipher,
    llm: Llm | None,
    on_latest_edition: Callable[[Handler], Handler],
) -> list[Handler]:
    personal = Contexts(cipher, llm.model if llm else None)
    read = partial(ContextFeatures, embedder=embedder, reader=reader)
    replayer = Replayer(personal, read, embedder, llm)
    return [
        handles(api.GET_AGENT_LIFT, partial(get_agent_lift, predictor_name(llm))),
        on_latest_edition(handles(api.EVALUATE_TEAM, partial(evaluate_team, predictor_name(llm)))),
        handles(api.REPLAY_CHOICES, replayer.step),
        handles(api.START_PREDICTION, partial(start_prediction, embedder)),
        handles(api.SUBMIT_PREDICTION, submit_prediction),
        handles(api.SET_CONTEXT, personal.add),
        handles(api.GET_CONTEXT, personal.show),
        handles(api.DELETE_CONTEXT, personal.erase),
    ]


def get_agent_lift(configured: str, call: Call, query: api.LiftQuery) -> api.Lift:
    person, own = call.person, snapshots.c.person_id == call.person.id
    named = select(teams.c.id, teams.c.handle).where(teams.c.id.in_(teams_with_private(person)))
    agents = _agent_predictors(call)
    if query.predictor == api.OWN_AGENT and not agents:
        raise NotFound(
            f"The agent of {person.handle} has predicted nothing yet. It does so between turns, "
            "after `sync-hermes hermes install --evaluate`."
        )
    asked = agents[0] if query.predictor == api.OWN_AGENT else query.predictor
    predictor = _predictor(call, asked, configured, own)
    stamps = {
        Named(*row): stamp_of(call.db, row.id, predictor) for row in call.db.execute(named).all()
    }
    pending = _pending(call, stamps, predictor, configured)
    conditions = _AGENT_CONDITIONS if predictor in agents else _OWN_CONDITIONS
    figures = figures_of(load_scored(call.db, predictor, own), conditions)
    lift = api.Lift(
        person=person.handle,
        agent_predictors=agents,
        **_report(figures, predictor, pending, of_team=False),
        feedback=_thumbs(call, feedback.c.person_id == person.id),
    )
    if call.caller.person:
        hide_small_samples(lift)
    return lift


def evaluate_team(configured: str, call: Call, query: api.EvaluationQuery) -> api.Evaluation:
    # Only its own person may see what an agent predicted.
    in_team = (snapshots.c.team_id == call.team.id) & ~IS_BY_AGENT
    its_members = select(members.c.person_id).filter_by(team_id=call.team.id)
    predictor = _predictor(call, query.predictor, configured, in_team)
    stamp = stamp_of(call.db, call.team.id, predictor)
    pending = _pending(call, {call.team: stamp}, predictor, configured)
    figures, as_of = None, AsOf(None, "")
    if not may_see_current(call):
        figures, as_of = edition_figures(call, predictor, stamp, not pending), AsOf.for_caller(call)
    report = api.Evaluation(
        team=call.team.handle,
        **_report(
            figures or team_figures(call, predictor, stamp), predictor, pending, of_team=True
        ),
        feedback=_thumbs(call, feedback.c.person_id.in_(its_members)),
        as_of=as_of.time,
    )
    report.summary = as_of.added_to(report.summary)
    return report


def _agent_predictors(call: Call) -> list[str]:
    """Lists the agent predictors of the call's person, the one with the latest choice first."""
    theirs = select(snapshots.c.predictor).filter_by(person_id=call.person.id).where(IS_BY_AGENT)
    latest = func.max(snapshots.c.decided_at).desc()
    listed = theirs.group_by(snapshots.c.predictor).order_by(latest, snapshots.c.predictor)
    return list(call.db.scalars(listed))


def _predictor(call: Call, asked: str | None, configured: str, where: ColumnElement[bool]) -> str:
    if asked in (None, api.OWN_MODEL, configured):
        return asked or configured
    used = call.db.scalars(select(snapshots.c.predictor).where(where).distinct())
    known = sorted({api.OWN_MODEL, configured, *used})
    if asked not in known:
        raise NotFound(
            f"'{shorten(asked or '')}' has predicted nothing here. Try {', '.join(known)}."
        )
    return asked


def _report(
    figures: Figures, predictor: str, pending: dict[str, int], of_team: bool
) -> dict[str, Any]:
    gaps = gaps_of(sum(pending.values()), figures.unscored, figures.unanswered)
    gaps += hindsight_of(figures.in_hindsight)
    summary = summary_of(figures.headline, figures.over_base, predictor, gaps, of_team=of_team)
    return {**dict(figures), "predictor": predictor, "summary": summary, "pending": pending}


def _pending(
    call: Call, stamps: Mapping[Named, Stamp], predictor: str, configured: str
) -> dict[str, int]:
    if predictor not in (api.OWN_MODEL, configured):
        return {}
    counts = {team.handle: count_pending(call.db, team.id, stamp) for team, stamp in stamps.items()}
    return {handle: count for handle, count in counts.items() if count}


def _thumbs(call: Call, whose: ColumnElement[bool]) -> api.Thumbs:
    counted = select(feedback.c.useful, func.count()).where(whose).group_by(feedback.c.useful)
    counts = {row.useful: row[1] for row in call.db.execute(counted)}
    return api.Thumbs(up=counts.get(True, 0), down=counts.get(False, 0))
