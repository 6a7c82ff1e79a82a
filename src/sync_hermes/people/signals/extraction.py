"""Extracts reasons, stances and topics from the texts of new choices, and stores them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from sqlalchemy import Connection, delete, insert, select, tuple_, update

from sync_hermes.core.language.embedder import READING
from sync_hermes.core.markup import own_words
from sync_hermes.core.progress import Progress
from sync_hermes.core.sql import chunks, upsert
from sync_hermes.core.text import fold
from sync_hermes.people.choices.models import Change, Pair, Plan, Scenario
from sync_hermes.people.choices.tables import choices, scenarios
from sync_hermes.people.signals.sentences import reworded
from sync_hermes.people.signals.store import STORED_FLOAT
from sync_hermes.people.signals.tables import reasons, scenario_readings, withdrawals
from sync_hermes.people.signals.text import Reason, TextReader, overruled

T = TypeVar("T")

# Agreeing with a statement adopts its words. Voting for a proposal does not.
_AGREEMENT = frozenset({"agree", "strongly agree", "somewhat agree"})
_CONTEXT_CHARACTERS = 300


class _Reasoned(NamedTuple):
    scenario: Scenario
    choice: str
    rationale: str


class Extractor:
    """Lives for one call, and reads each text only once."""

    def __init__(self, reader: TextReader, progress: Progress) -> None:
        self._reasons = _Memoized(reader.held_and_rejected, "Reading rationales", progress)
        self._stances = _Memoized(reader.stances, "Reading options", progress)
        self._leanings = _Memoized(reader.leanings, "Reading options", progress)
        self._topics = _Memoized(reader.topics, "Reading questions", progress)

    def study(self, plan: Plan) -> None:
        self._counted(
            [
                _Reasoned(plan.scenarios[ref], answer.choice, answer.rationale)
                for (_, ref), answer in plan.writes.items()
            ]
        )
        changed = [plan.scenarios[ref] for ref in plan.changed_scenarios]
        self._topics.of(topic_text(scenario) for scenario in changed)
        stated = [(scenario, option) for scenario in changed for option in scenario.options]
        taken = [(plan.scenarios[ref], answer.choice) for (_, ref), answer in plan.writes.items()]
        self._stances.of(stance_text(scenario, option) for scenario, option in stated + taken)

    def save_reasons(self, db: Connection, change: Change) -> bool:
        """Stores the changed choices' reasons. Returns whether the team's may have changed."""
        reasoned = _reasoned_choices(db, change)
        pair = tuple_(reasons.c.person_id, reasons.c.scenario_id)
        outdated = {*change.replaced, *(reasoned.keys() - change.rationales.keys())}
        removed = sum(
            db.execute(delete(reasons).where(pair.in_(part))).rowcount
            for part in chunks(outdated, 500)
        )
        found = self._counted(reasoned.values())
        rows = [
            {"person_id": person_id, "scenario_id": scenario_id, "rejected": is_rejected}
            | reason._asdict()
            for (person_id, scenario_id), (held, rejected) in zip(reasoned, found, strict=True)
            for is_rejected, some in ((False, held), (True, rejected))
            for reason in some
        ]
        if rows:
            db.execute(insert(reasons), rows)
        followed = _follow_rewording(db, change)
        # A deleted choice's reasons are already gone, so assume that it had some.
        return bool(rows or removed or followed or change.deleted)

    def save_scenarios(self, db: Connection, change: Change) -> set[int]:
        """Stores topics and stances. Returns the scenarios whose change affects all voters."""
        affecting_all = set(change.changed_scenario_ids)
        touched = affecting_all | {scenario_id for _, scenario_id in change.pairs}
        for part in chunks(touched, 500):
            affecting_all |= self._save_some(db, part, change.changed_scenario_ids)
        return affecting_all

    def _counted(self, made: Collection[_Reasoned]) -> list[tuple[list[Reason], list[Reason]]]:
        """Returns each choice's reasons, less any its option contradicts, and its rejections."""
        found = self._reasons.of(one.rationale for one in made)
        sides = {one: _sides(one.scenario, one.choice) for one in made if found[one.rationale][0]}
        leanings = self._leanings.of(chain(*sides.values()))
        against = {
            one: overruled(leanings[chosen], [leanings[other] for other in passed_over])
            for one, (chosen, *passed_over) in sides.items()
        }
        return [
            ([reason for reason in held if reason.signal not in against[one]], rejected)
            for one in made
            for held, rejected in [found[one.rationale]]
        ]

    def _save_some(self, db: Connection, ids: list[int], changed: set[int]) -> set[int]:
        taken = _options_taken(db, ids)
        stored = select(scenario_readings).where(scenario_readings.c.scenario_id.in_(ids))
        before = {row.scenario_id: row for row in db.execute(stored)}
        rows, affecting_all = [], set()
        for row in db.execute(select(scenarios).where(scenarios.c.id.in_(ids))).all():
            scenario = Scenario.of(row)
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
                affecting_all.add(row.id)
            reading = {"category": category, "vector": bytes(vector), "stances": stances}
            rows.append({"scenario_id": row.id, **reading})
        upsert(db, scenario_readings, ["scenario_id"], rows)
        return affecting_all

    def _stance(self, scenario: Scenario, option: str) -> list[str]:
        [signals] = self._stances.of([stance_text(scenario, option)]).values()
        return sorted(signals)


class _Memoized(Generic[T]):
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


def _reasoned_choices(db: Connection, change: Change) -> dict[Pair, _Reasoned]:
    """Loads written choices, and all in changed scenarios, since options can overrule reasons."""
    written = [pair for pair, rationale in change.rationales.items() if rationale]
    ids = change.changed_scenario_ids
    pair = tuple_(choices.c.person_id, choices.c.scenario_id)
    wanted = [
        *(choices.c.scenario_id.in_(part) for part in chunks(ids, 500)),
        *(pair.in_(part) for part in chunks([one for one in written if one[1] not in ids], 500)),
    ]
    listed = select(scenarios, *choices.c["person_id", "choice", "rationale"]).join(choices)
    return {
        (row.person_id, row.id): _Reasoned(Scenario.of(row), row.choice, row.rationale)
        for where in wanted
        for row in db.execute(listed.where(where, choices.c.rationale != ""))
    }


def _sides(scenario: Scenario, choice: str) -> list[str]:
    """Returns the text that was chosen, followed by the stated options that were passed over."""
    if fold(choice) in {*_AGREEMENT, "yes"}:
        return [scenario.wording]
    return [choice, *(option for option in scenario.options if fold(option) != fold(choice))]


def _follow_rewording(db: Connection, change: Change) -> bool:
    """Updates each withdrawal to its rationale's new wording, or deletes it if none matches."""
    followed = False
    for part in chunks({person_id for person_id, _ in change.replaced}):
        for row in db.execute(select(withdrawals).where(withdrawals.c.person_id.in_(part))).all():
            rationale = change.rationales.get((row.person_id, row.scenario_id))
            if rationale is None or row.quote in own_words(rationale):
                continue
            which = {"id": row.id, "scenario_id": row.scenario_id}
            # A quote that an earlier release stored may hold markup.
            if quote := reworded(own_words(row.quote), own_words(rationale)):
                db.execute(update(withdrawals).filter_by(**which).values(quote=quote))
            else:
                db.execute(delete(withdrawals).filter_by(**which))
            followed = True
    return followed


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
