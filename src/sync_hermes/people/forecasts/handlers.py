"""Handlers that forecast one choice or many, and refit a team's weights."""

from functools import partial

from sqlalchemy import func, select

from sync_hermes.access import directory
from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.access.membership import teams_with_private
from sync_hermes.access.permissions import authorize_team, visible_person
from sync_hermes.access.tables import teams
from sync_hermes.api import forecasts as api
from sync_hermes.api.choice_table import MAX_TEXTS, AskedRow
from sync_hermes.api.fields import AboutTeam
from sync_hermes.core.errors import Invalid, NotFound, TooLarge
from sync_hermes.core.text import count_of, fold, shorten
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.editions.store import AsOf
from sync_hermes.people.forecasts.ballot_reader import BallotReader
from sync_hermes.people.forecasts.forecaster import NOBODY, Forecaster, ForecastResult
from sync_hermes.people.forecasts.learner import fit_team
from sync_hermes.people.forecasts.wording import UNSTATED, check_of, summary_of
from sync_hermes.people.precedents.search import PrecedentSearch


def handlers(reader: BallotReader, search: PrecedentSearch) -> list[Handler]:
    return [
        handles(api.GET_FORECAST, partial(get_forecast, reader, search)),
        handles(api.PREDICT_CHOICES, partial(predict_choices, reader)),
        handles(api.FIT_FORECASTS, fit_forecasts),
    ]


def get_forecast(
    reader: BallotReader, search: PrecedentSearch, call: Call, question: api.ForecastQuery
) -> api.Forecast:
    person = call.person
    if team := question.team or _busiest_team(call):
        authorize_team(call, team)
    row = AskedRow(person=person.handle, **question.model_dump(exclude={"person", "team"}))
    [(ref, ballot)] = reader.ballots(call, [row]).items()
    if ballot.scenario_id is None and not question.question:
        raise NotFound(f"There is no scenario '{shorten(ref)}'. Name its team, or give a question.")
    forecaster = Forecaster(call, {person.id})
    result = forecaster.forecast(person.id, ref, ballot, call.at.timestamp())
    if len(result.probabilities) < 2:
        raise Invalid("Give two or more different options, each as an option of its own.")
    check = check_of(forecaster.fit.weighting(result.features), bool(result.features.other_votes))
    recorded = select(scenarios.c.question).filter_by(id=ballot.scenario_id)
    wording = question.question or call.db.scalar(recorded) or ref
    as_of = AsOf.for_caller(call)
    return api.Forecast(
        **_prediction(row, result).model_dump(),
        team=call.target.team and call.team.handle,
        base_rates=result.base_rates,
        check=check,
        as_of=as_of.time,
        summary=summary_of(result, check, as_of),
        precedents=search.find_for_question(
            call.db, person.id, wording, list(result.probabilities), ballot.scenario_id
        ),
    )


def predict_choices(reader: BallotReader, call: Call, asked: api.Asked) -> api.Predictions:
    handles = dict.fromkeys(row.person for row in asked.rows)
    if call.caller.person:
        for handle in handles:
            call.target.person = visible_person(call, handle)
        if len(asked.rows) > api.MAX_ASKED_WITH_A_KEY:
            raise TooLarge(f"A key may ask about {api.MAX_ASKED_WITH_A_KEY:,} rows in one call.")
        if len({(row.scenario_id, one) for row in asked.rows for one in row.options}) > MAX_TEXTS:
            raise TooLarge(f"A key may ask about {MAX_TEXTS:,} options in one call.")
    people = {key: one.id for key, one in directory.find_people(call, handles).items()}
    ballots = reader.ballots(call, asked.rows)
    forecaster = Forecaster(call, {NOBODY, *people.values()})
    predictions = []
    for done, row in enumerate(asked.rows, 1):
        person_id, at = people.get(fold(row.person), NOBODY), row.decided_at or call.at
        ref = row.scenario_id
        try:
            result = forecaster.forecast(person_id, ref, ballots[ref], at.timestamp())
        except Invalid as error:
            raise Invalid(f"Line {row.line or done}: {error}") from None
        predictions.append(_prediction(row, result))
        call.progress("Forecasting", done, len(asked.rows))

    notes = []
    if unknown := sorted({one.person for one in predictions if not one.own_choices}):
        notes.append(
            f"No choices in this team to go by for {count_of(len(unknown), 'person', 'people')} "
            f"({shorten(', '.join(unknown))}): their rows show what is expected of anyone."
        )
    if unstated := sum(not ballot.options for ballot in ballots.values()):
        notes.append(f"In {count_of(unstated, 'scenario')}, {UNSTATED}")
    if answered := sum(bool(row.choice) for row in asked.rows):
        notes.append(f"The choice in {count_of(answered, 'row')} was neither used nor recorded.")
    return api.Predictions(
        predictions=predictions,
        new_scenarios=check_of(forecaster.fit.new, is_open=False),
        open_scenarios=check_of(forecaster.fit.open, is_open=True),
        notes=notes,
        as_of=AsOf.for_caller(call).time,
    )


def fit_forecasts(call: Call, _: AboutTeam) -> api.Fitted:
    return api.Fitted(choices=fit_team(call, call.team.id))


def _prediction(row: AskedRow, result: ForecastResult) -> api.Prediction:
    return api.Prediction(
        person=row.person,
        scenario=row.scenario_id,
        probabilities=result.probabilities,
        own_choices=result.features.own_choices,
        other_votes=result.features.other_votes,
    )


def _busiest_team(call: Call) -> str | None:
    theirs = (
        select(func.count())
        .join_from(choices, scenarios)
        .where(choices.c.person_id == call.person.id, scenarios.c.team_id == teams.c.id)
    )
    listed = select(teams.c.handle).where(teams.c.id.in_(teams_with_private(call.person)))
    busiest = listed.order_by(theirs.scalar_subquery().desc(), teams.c.id).limit(1)
    handle: str | None = call.db.scalar(busiest)
    return handle
