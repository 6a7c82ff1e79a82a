from collections.abc import Mapping
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, func, select

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.membership import teams_with_private
from sync_hermes.access.tables import members, teams
from sync_hermes.api import shadow as api
from sync_hermes.api.shadow import Condition
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.text import shorten
from sync_hermes.language.embedder import Embedder
from sync_hermes.language.llm import Llm
from sync_hermes.profiles.tables import feedback
from sync_hermes.shadow.context_reading import ReadContext
from sync_hermes.shadow.contexts import Contexts
from sync_hermes.shadow.replaying import Replayer, count_pending, predictor_name
from sync_hermes.shadow.reporting import Figures, figures_of, gaps_of, summary_of, withhold_the_few
from sync_hermes.shadow.scored import load_scored
from sync_hermes.shadow.staleness import Stamp, stamp_of
from sync_hermes.shadow.tables import snapshots
from sync_hermes.shadow.team_figures import team_figures
from sync_hermes.signals.text import TextReader

# D would tell a person how their colleagues had voted.
_OWN_CONDITIONS = [condition for condition in Condition if condition is not Condition.D]


def handlers(
    embedder: Embedder, reader: TextReader, cipher: Cipher, llm: Llm | None
) -> list[Handler]:
    personal = Contexts(cipher, llm.model if llm else None)
    replayer = Replayer(personal, partial(ReadContext, embedder=embedder, reader=reader), llm)
    return [
        handles(api.GET_AGENT_LIFT, partial(get_agent_lift, predictor_name(llm))),
        handles(api.EVALUATE_TEAM, partial(evaluate_team, predictor_name(llm))),
        handles(api.REPLAY_CHOICES, replayer.step),
        handles(api.SET_CONTEXT, personal.hand_in),
        handles(api.GET_CONTEXT, personal.show),
        handles(api.DELETE_CONTEXT, personal.erase),
    ]


def get_agent_lift(configured: str, call: Call, query: api.LiftQuery) -> api.Lift:
    person, own = call.person, snapshots.c.person_id == call.person.id
    named = select(teams.c.id, teams.c.handle).where(teams.c.id.in_(teams_with_private(person)))
    predictor = _predictor(call, query.predictor, configured, own)
    stamps = {
        Named(*row): stamp_of(call.db, row.id, predictor) for row in call.db.execute(named).all()
    }
    pending = _pending(call, stamps, predictor, configured)
    figures = figures_of(load_scored(call.db, predictor, own), _OWN_CONDITIONS)
    lift = api.Lift(
        person=person.handle,
        **_report(figures, predictor, pending, of_team=False),
        feedback=_thumbs(call, feedback.c.person_id == person.id),
    )
    if call.caller.person:
        withhold_the_few(lift)
    return lift


def evaluate_team(configured: str, call: Call, query: api.EvaluationQuery) -> api.Evaluation:
    in_team = snapshots.c.team_id == call.team.id
    its_members = select(members.c.person_id).filter_by(team_id=call.team.id)
    predictor = _predictor(call, query.predictor, configured, in_team)
    stamp = stamp_of(call.db, call.team.id, predictor)
    pending = _pending(call, {call.team: stamp}, predictor, configured)
    return api.Evaluation(
        team=call.team.handle,
        **_report(team_figures(call, predictor, stamp), predictor, pending, of_team=True),
        feedback=_thumbs(call, feedback.c.person_id.in_(its_members)),
    )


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
