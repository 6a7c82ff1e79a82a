"""Turns the scenarios that a caller asks about, recorded or new, into ballots."""

from collections.abc import Sequence

from sync_hermes.access.call import Call
from sync_hermes.api.choice_table import AskedRow
from sync_hermes.core.errors import Invalid
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.text import fold, shorten
from sync_hermes.people.choices.models import Scenario
from sync_hermes.people.choices.planning import described
from sync_hermes.people.choices.store import find_scenarios
from sync_hermes.people.forecasts.model.ballots import Ballot, Option, spelling_of
from sync_hermes.people.forecasts.store import load_ballots
from sync_hermes.people.signals.extraction import stance_text, topic_text
from sync_hermes.people.signals.text import TextReader


class BallotReader:
    def __init__(self, embedder: Embedder, reader: TextReader) -> None:
        self._embedder = embedder
        self._reader = reader

    def ballots(self, call: Call, rows: Sequence[AskedRow]) -> dict[str, Ballot]:
        """Returns ballots by scenario ref. Options in the rows replace the recorded options."""
        groups: dict[str, list[AskedRow]] = {}
        for row in rows:
            groups.setdefault(row.scenario_id, []).append(row)
        team = call.target.team
        stored = find_scenarios(call.db, team.id, groups) if team else {}
        loaded = load_ballots(call.db, [id_ for id_, _ in stored.values()])

        ballots = {}
        for done, (ref, group) in enumerate(groups.items(), 1):
            id_, recorded = stored.get(ref, (0, Scenario(ref)))
            _check_one_question(recorded, group)
            asked = described(recorded._replace(options=()), group)
            ballot = loaded[id_][0] if id_ in loaded else self._new_ballot(asked)
            known = {option.text: option for option in ballot.options}
            options = tuple(known.get(text) or self._option(asked, text) for text in asked.options)
            ballots[ref] = ballot._replace(options=options or ballot.options)
            call.progress("Reading questions", done, len(groups))
        return ballots

    def _new_ballot(self, scenario: Scenario) -> Ballot:
        text = topic_text(scenario)
        [topic] = self._reader.topics([text])
        return Ballot(None, topic.vector, spelling_of(text), ())

    def _option(self, scenario: Scenario, text: str) -> Option:
        [meaning] = self._embedder.embed([text])
        [stances] = self._reader.stances([stance_text(scenario, text)])
        return Option.of(text, meaning, stances)


def _check_one_question(recorded: Scenario, rows: Sequence[AskedRow]) -> None:
    """Raises if one ref has two questions, since votes on one would then forecast the other."""
    questions = [text for text in (recorded.question, *(row.question for row in rows)) if text]
    if other := next((text for text in questions if fold(text) != fold(questions[0])), None):
        raise Invalid(
            f"The scenario '{shorten(recorded.ref)}' is '{shorten(questions[0])}', and cannot also "
            f"be '{shorten(other)}'. Give that question another id, or none."
        )
