"""`eval` and `lift`: how well choices were predicted, with and without the profile."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from sync_hermes.core.errors import Unavailable
from sync_hermes.surfaces.cli import output
from sync_hermes.surfaces.cli.connection import connect
from sync_hermes.surfaces.cli.options import Json, Person, Team

if TYPE_CHECKING:
    from sync_hermes.api.client import Client
    from sync_hermes.api.evaluation import Report, Score

commands = typer.Typer()

Predictor = Annotated[str | None, typer.Option(help="sync, or llm:MODEL. Default: as configured.")]
OwnPredictor = Annotated[
    str | None, typer.Option(help="sync, llm:MODEL, agent or agent:MODEL. Default: as configured.")
]
NoWait = Annotated[bool, typer.Option("--no-wait", help="Report on what is replayed so far.")]

_Report = TypeVar("_Report", bound="Report")
_CONDITIONS = {
    "base": "Base rates",
    "A": "Personal context",
    "B": "The profile",
    "C": "Context and profile",
    "D": "All that, and teammates' choices",
}


@commands.command("eval")
def evaluate(
    team: Team, predictor: Predictor = None, no_wait: NoWait = False, as_json: Json = False
) -> None:
    """Show how well a team's choices were predicted, each from what was known before it."""
    from sync_hermes.api.evaluation import EVALUATE_TEAM

    report = _report_after_replay(
        lambda to: to.call(EVALUATE_TEAM, team=team, predictor=predictor), no_wait
    )
    return output.print_json(report) if as_json else _show(report)


@commands.command()
def lift(
    person: Person = None,
    predictor: OwnPredictor = None,
    no_wait: NoWait = False,
    as_json: Json = False,
) -> None:
    """Show how much better a person is predicted with their profile than without."""
    from sync_hermes.api.evaluation import GET_AGENT_LIFT

    report = _report_after_replay(
        lambda to: to.call(GET_AGENT_LIFT, person=person, predictor=predictor), no_wait
    )
    if as_json:
        return output.print_json(report)
    _show(report)
    if not (predictor or report.headline.n or report.agent_predictors):
        output.say("Or let your own agent be measured: `sync-hermes hermes install --evaluate`.")
    if report.agent_predictors and not predictor:
        with connect() as client:
            for name in report.agent_predictors:
                output.say(f"\nBy your own agent, as {name}", "bold")
                _show(client.call(GET_AGENT_LIFT, person=person, predictor=name))
    return None


def _report_after_replay(ask: Callable[["Client"], _Report], no_wait: bool) -> _Report:
    """Returns the report after replaying pending choices, since no service may be running."""
    from sync_hermes.api.evaluation import OWN_MODEL, REPLAY_CHOICES
    from sync_hermes.core.errors import Forbidden

    with output.progress_bar() as progress, connect(progress) as client:
        report = ask(client)
        if no_wait or not report.pending:
            return report
        try:
            for team, total in report.pending.items():
                left = total
                while left:
                    progress("Replaying choices", max(0, total - left), total)
                    step = client.call(REPLAY_CHOICES, team=team)
                    left = step.pending.get(report.predictor, step.pending[OWN_MODEL])
        except Forbidden:
            pass  # An agent's key may not replay. The report says what is still pending.
        except Unavailable as error:
            output.remark(f"The replay stopped. {error}")
        return ask(client)


def _show(report: "Report") -> None:
    output.paragraph(report.summary)
    output.say()
    output.table(
        ("", "Predicted from", "Choices", "Right", "95% interval", "Log loss", "Calibration error"),
        ((name, _CONDITIONS[name], *_cells(score)) for name, score in report.conditions.items()),
    )
    thumbs = report.feedback
    output.say(f"\nPredictor: {report.predictor}. Feedback: {thumbs.up} 👍, {thumbs.down} 👎.")
    if not report.headline.n:
        output.say("A and C need personal context: see `sync-hermes context set --help`.")


def _cells(score: "Score") -> tuple[object, ...]:
    if score.accuracy is None:
        return score.n, "too few" if score.n else "not measured", "", "", ""
    interval = f"{score.low:.0%} to {score.high:.0%}"
    figures = (f"{figure:.3f}" for figure in (score.log_loss, score.calibration_error))
    return f"{score.n:,}", f"{score.accuracy:.1%}", interval, *figures
