"""Compares input rows with what is stored, and plans which scenarios and choices to write."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from enum import IntEnum
from itertools import islice

from sync_hermes.api.choice_table import BadRow, ChoiceRow, mark
from sync_hermes.core.text import count_of, fold, listed, shorten
from sync_hermes.people.choices.models import Answer, Plan, Scenario, Stored

_MOST_NAMED = 20

_Numbered = tuple[int, ChoiceRow]  # A row with its position in the input, from 1.


class EditRights(IntEnum):
    """What an input may change in a scenario that people outside that input have answered."""

    NOTHING = 0
    DETAILS = 1  # Context, category and options.
    WORDING = 2


def plan_rows(
    rows: Sequence[ChoiceRow],
    stored: Mapping[str, Stored],
    rights: EditRights,
    reword: bool,
    now: datetime,
    to_ask: Collection[tuple[str, str]] = (),
) -> Plan:
    """Plans the writes. Rows whose (folded handle, ref) is in `to_ask` become pending."""
    by_scenario: dict[str, list[_Numbered]] = defaultdict(list)
    for position, row in enumerate(rows, 1):
        by_scenario[row.scenario_id].append((position, row))

    plan = Plan()
    standing: list[tuple[int, ChoiceRow, Answer]] = []
    kept = 0
    for ref, group in by_scenario.items():
        before = stored.get(ref) or Stored(Scenario(ref), {})
        spoken_for = {who for _, row in group if (who := fold(row.person), ref) not in to_ask}
        answered_by_others = bool(before.answers.keys() - spoken_for)
        may_change = rights if answered_by_others else EditRights.WORDING
        group = _agreeing_rows(group, before.scenario, may_change, reword, plan.bad_rows)
        scenario = described(before.scenario, [row for _, row in group])
        if may_change is EditRights.NOTHING and scenario != before.scenario:
            scenario, kept = before.scenario, kept + 1
        if latest := _latest_answers(group, scenario, before, now, plan):
            standing += latest
            plan.scenarios[ref] = scenario
            if before.answers:
                needs_saving = scenario != before.scenario
            else:
                # A new scenario is stored only once it has a choice that is not pending.
                needs_saving = any(fold(row.person) in spoken_for for _, row, _ in latest)
            if needs_saving:
                plan.changed_scenarios.add(ref)
            if before.answers and fold(scenario.wording) != fold(before.scenario.wording):
                plan.reworded.add(ref)

    repeats = len(plan.marks)
    # Write in row order, since that orders choices of the same date.
    standing.sort(key=lambda entry: entry[0])
    for position, row, answer in standing:
        _add(plan, (position, row), answer, stored.get(row.scenario_id), to_ask)
    plan.bad_rows.sort(key=lambda bad: bad.line)
    _add_notes(plan, repeats, kept)
    # Of a single row, the counts say as much.
    if len(rows) > 1:
        plan.notes += _note_on_replaced(plan, standing)
    return plan


def _add_notes(plan: Plan, repeats: int, kept: int) -> None:
    if repeats:
        plan.notes.append(
            f"Left out {count_of(repeats, 'choice')} whose person answered the same question "
            "again. If two people share a name, give each their own."
        )
    if plan.outdated:
        plan.notes.append(
            f"Left out {count_of(plan.outdated, 'choice')} dated before the one that stands."
        )
    if kept:
        plan.notes.append(
            f"Kept the stored context, category and options of {count_of(kept, 'scenario')} "
            "that others have answered. An admin can change them."
        )


def _note_on_replaced(plan: Plan, standing: Sequence[tuple[int, ChoiceRow, Answer]]) -> list[str]:
    """Names the lines that replace a stored choice, which may be a namesake's.

    It does not say what differs, or an admin could find out a vote by guessing at it.
    """
    if not (replaced := set(plan.replaced)):
        return []
    lines = dict.fromkeys(
        f"line {row.line} ({row.person})"
        for _, row, _ in standing
        # Snapshot's votes have no line, and their voters no namesakes.
        if row.line and (fold(row.person), row.scenario_id) in replaced
    )
    more = [f"{len(lines) - _MOST_NAMED:,} more"] if len(lines) > _MOST_NAMED else []
    named = [*islice(lines, _MOST_NAMED), *more]
    return [f"A stored choice is replaced by {listed(named)}."] if named else []


def _agreeing_rows(
    group: list[_Numbered],
    stored: Scenario,
    may_change: EditRights,
    reword: bool,
    bad_rows: list[BadRow],
) -> list[_Numbered]:
    """Returns the rows that agree on the scenario's question, and adds the rest to `bad_rows`.

    Two questions under one id would merge two decisions, or reword what others answered.
    """
    question, where = None, ""
    if may_change < EditRights.WORDING:
        question, where = stored.wording, "as others answered it"
    elif stored.question and not reword:
        question, where = stored.question, "in the store (--reword would change that)"
    agreeing = []
    for position, row in group:
        if question is None and row.question:
            question, where = row.question, f"on line {row.line or position}"
        if question and row.question and fold(row.question) != fold(question):
            cause = (
                f"scenario '{shorten(stored.ref)}' is '{shorten(question)}' {where}. "
                "Give this question another scenario id, or leave it empty"
            )
            bad_rows.append(BadRow(line=row.line or position, cause=cause))
        else:
            agreeing.append((position, row))
    return agreeing


def described(stored: Scenario, rows: Sequence[ChoiceRow]) -> Scenario:
    options = _spellings([*stored.options, *(option for row in rows for option in row.options)])
    return Scenario(
        ref=stored.ref,
        question=next((row.question for row in rows if row.question), stored.question),
        context=next((row.context for row in rows if row.context), stored.context),
        category=next((row.category for row in rows if row.category), stored.category),
        options=tuple(options.values()),
    )


def _latest_answers(
    group: list[_Numbered],
    scenario: Scenario,
    before: Stored,
    now: datetime,
    plan: Plan,
) -> list[tuple[int, ChoiceRow, Answer]]:
    seen = [answer.choice for answer in before.answers.values()] + [r.choice for _, r in group]
    options = _spellings(scenario.options or seen)
    latest: dict[str, tuple[int, ChoiceRow, Answer]] = {}
    for position, row in group:
        strays = [c for c in (row.choice, row.first_choice) if c and fold(c) not in options]
        if strays and scenario.options:
            offered = shorten(" | ".join(scenario.options), 120)
            cause = f"'{shorten(strays[0])}' is not one of the scenario's options ({offered})"
            plan.bad_rows.append(BadRow(line=row.line or position, cause=cause))
            continue
        answer = Answer(
            choice=options[fold(row.choice)],
            first_choice=row.first_choice and options.get(fold(row.first_choice), row.first_choice),
            rationale=row.rationale,
            moved_by=tuple(_spellings(row.moved_by).values()),
            decided_at=row.decided_at or now,
            dated=row.decided_at is not None,
        )
        entry = (position, row, answer)
        if (rival := latest.setdefault(fold(row.person), entry)) is not entry:
            earlier, later = sorted((rival, entry), key=lambda one: one[2].decided_at)
            latest[fold(row.person)] = later
            cause = f"line {later[1].line or later[0]} has their later answer"
            plan.marks.append(mark(earlier[1], earlier[0], cause))
    return list(latest.values())


def _add(
    plan: Plan,
    numbered: _Numbered,
    answer: Answer,
    stored: Stored | None,
    to_ask: Collection[tuple[str, str]],
) -> None:
    position, row = numbered
    person = fold(row.person)
    plan.people.setdefault(person, row.person)
    present = stored.answers.get(person) if stored else None
    if (person, row.scenario_id) in to_ask:
        # Count it as pending whatever is stored, or the counts would show an admin the vote.
        plan.pending[person, row.scenario_id] = answer
        if present and not supersedes(answer, present):
            plan.needless.add((person, row.scenario_id))
        return
    if present and not supersedes(answer, present):
        plan.unchanged += 1
        if _says_the_same(answer, present):
            plan.repeated.add((person, row.scenario_id))
        else:
            plan.outdated += 1
            plan.marks.append(mark(row, position, "a later choice of theirs is stored"))
        return
    plan.writes[person, row.scenario_id] = answer
    earliest = min(answer.decided_at, (present or answer).decided_at)
    plan.earliest = min(earliest, plan.earliest or earliest)
    if present:
        plan.replaced.append((person, row.scenario_id))


def supersedes(new: Answer, old: Answer) -> bool:
    """Whether a new answer replaces one that was recorded earlier."""
    if new.dated and not old.dated and new.choice == old.choice:
        return True  # The same decision, now with its real date.
    if _says_the_same(new, old):
        return new.dated and new.decided_at > old.decided_at
    return not new.dated or new.decided_at >= old.decided_at


def _says_the_same(new: Answer, old: Answer) -> bool:
    return new._replace(decided_at=old.decided_at, dated=old.dated) == old


def _spellings(texts: Iterable[str]) -> dict[str, str]:
    """Maps each folded text to its first spelling."""
    spellings: dict[str, str] = {}
    for text in dict.fromkeys(texts):
        spellings.setdefault(fold(text), text)
    return spellings
