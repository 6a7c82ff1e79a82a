"""Reads the texts of new choices, and keeps what they show."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Generic, TypeVar

from sqlalchemy import Connection, delete, insert, select, tuple_, update

from sync_hermes.choices.models import Change, Plan, Scenario
from sync_hermes.choices.store import scenario_of
from sync_hermes.choices.tables import choices, scenarios
from sync_hermes.core.progress import Progress
from sync_hermes.core.sql import chunks, upsert
from sync_hermes.core.text import fold
from sync_hermes.language.embedder import READING
from sync_hermes.signals.sentences import same_passage
from sync_hermes.signals.store import STORED_FLOAT
from sync_hermes.signals.tables import reasons, scenario_readings, withdrawals
from sync_hermes.signals.text import TextReader

T = TypeVar("T")

# To agree with a statement is to adopt its words. To vote for a proposal is not.
_AGREEMENT = frozenset({"agree", "strongly agree", "somewhat agree"})
_CONTEXT_CHARACTERS = 300


class Readings:
    """Lasts for one call, in which each text is read once."""

    def __init__(self, reader: TextReader, progress: Progress) -> None:
        self._reasons = _Remembered(reader.reasons, "Reading rationales", progress)
        self._stances = _Remembered(reader.stances, "Reading options", progress)
        self._topics = _Remembered(reader.topics, "Reading questions", progress)

    def study(self, plan: Plan) -> None:
        self._reasons.of(answer.rationale for answer in plan.writes.values())
        changed = [plan.scenarios[ref] for ref in plan.changed_scenarios]
        self._topics.of(topic_text(scenario) for scenario in changed)
        stated = [(scenario, option) for scenario in changed for option in scenario.options]
        taken = [(plan.scenarios[ref], answer.choice) for (_, ref), answer in plan.writes.items()]
        self._stances.of(stance_text(scenario, option) for scenario, option in stated + taken)

    def save_reasons(self, db: Connection, change: Change) -> bool:
        """Says whether the team's reasons may have changed."""
        pair = tuple_(reasons.c.person_id, reasons.c.scenario_id)
        removed = sum(
            db.execute(delete(reasons).where(pair.in_(part))).rowcount
            for part in chunks(change.replaced, 500)
        )
        found = self._reasons.of(change.rationales.values())
        rows = [
            {
                "person_id": person_id,
                "scenario_id": scenario_id,
                "signal": reason.signal,
                "quote": rationale[reason.start : reason.end],
                "strength": reason.strength,
            }
            for (person_id, scenario_id), rationale in change.rationales.items()
            for reason in found[rationale]
        ]
        if rows:
            db.execute(insert(reasons), rows)
        reworded = self._follow_rewording(db, change)
        # A deleted choice took its reasons along, so whether it had any is no longer known.
        return bool(rows or removed or reworded or change.deleted)

    def save_scenarios(self, db: Connection, change: Change) -> set[int]:
        """Gives the scenarios whose change bears on everyone who answered them."""
        bearing = set(change.changed_scenario_ids)
        touched = bearing | {scenario_id for _, scenario_id in change.pairs}
        for part in chunks(touched, 500):
            bearing |= self._save_some(db, part, change.changed_scenario_ids)
        return bearing

    def _follow_rewording(self, db: Connection, change: Change) -> bool:
        """A withdrawal keeps no words that its rationale lost. It takes the new ones, or goes."""
        followed = False
        for part in chunks({person_id for person_id, _ in change.replaced}):
            for row in db.execute(
                select(withdrawals).where(withdrawals.c.person_id.in_(part))
            ).all():
                rationale = change.rationales.get((row.person_id, row.scenario_id))
                if rationale is None or row.quote in rationale:
                    continue
                [found] = self._reasons.of([rationale]).values()
                quotes = (rationale[reason.start : reason.end] for reason in found)
                alike = (one for one in quotes if same_passage(one, row.quote, in_one_text=True))
                which = {"id": row.id, "scenario_id": row.scenario_id}
                if reworded := next(alike, None):
                    db.execute(update(withdrawals).filter_by(**which).values(quote=reworded))
                else:
                    db.execute(delete(withdrawals).filter_by(**which))
                followed = True
        return followed

    def _save_some(self, db: Connection, ids: list[int], changed: set[int]) -> set[int]:
        taken = _options_taken(db, ids)
        stored = select(scenario_readings).where(scenario_readings.c.scenario_id.in_(ids))
        before = {row.scenario_id: row for row in db.execute(stored)}
        rows, bearing = [], set()
        for row in db.execute(select(scenarios).where(scenarios.c.id.in_(ids))).all():
            scenario = scenario_of(row)
            if row.id in changed:
                [topic] = self._topics.of([topic_text(scenario)]).values()
                category, vector, known = topic.category, topic.vector.astype(STORED_FLOAT), {}
            else:
                _, category, vector, known = before[row.id]
            stances = {
                option: known[option] if option in known else self._stance(scenario, option)
                for option in dict.fromkeys([*scenario.options, *taken[row.id]])
            }
            if any(stances.values()) or any(known.values()):
                bearing.add(row.id)
            reading = {"category": category, "vector": bytes(vector), "stances": stances}
            rows.append({"scenario_id": row.id, **reading})
        upsert(db, scenario_readings, ["scenario_id"], rows)
        return bearing

    def _stance(self, scenario: Scenario, option: str) -> list[str]:
        [signals] = self._stances.of([stance_text(scenario, option)]).values()
        return sorted(signals)


class _Remembered(Generic[T]):
    def __init__(
        self, read: Callable[[Sequence[str], Progress], list[T]], stage: str, progress: Progress
    ) -> None:
        self._read = read
        self._progress: Progress = lambda name, done, total: progress(
            stage if name == READING else name, done, total
        )
        self._known: dict[str, T] = {}

    def of(self, texts: Iterable[str]) -> dict[str, T]:
        wanted = dict.fromkeys(texts)
        if new := [text for text in wanted if text not in self._known]:
            self._known.update(zip(new, self._read(new, self._progress), strict=True))
        return {text: self._known[text] for text in wanted}


def _options_taken(db: Connection, scenario_ids: Collection[int]) -> dict[int, list[str]]:
    taken = defaultdict(list)
    listed = select(choices.c.scenario_id, choices.c.choice).distinct()
    for scenario_id, choice in db.execute(listed.where(choices.c.scenario_id.in_(scenario_ids))):
        taken[scenario_id].append(choice)
    return taken


def topic_text(scenario: Scenario) -> str:
    return f"{scenario.wording}\n{scenario.context[:_CONTEXT_CHARACTERS]}".strip()


def stance_text(scenario: Scenario, option: str) -> str:
    return scenario.wording if fold(option) in _AGREEMENT else option
