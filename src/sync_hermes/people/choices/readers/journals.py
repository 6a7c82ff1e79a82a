"""Notices a decision journal, whose `Name` column holds the title of each entry and no person."""

from collections.abc import Sequence

from sync_hermes.core.grids.cells import header_key, listed, quoted
from sync_hermes.people.choices.readers.columns import column_named, header_keys
from sync_hermes.people.choices.readers.doubts import Answer, Doubt
from sync_hermes.people.choices.readers.models import DATE, PERSON, QUESTION
from sync_hermes.people.choices.readers.surveys import wording
from sync_hermes.people.choices.readers.surveys.contents import Column, Shape
from sync_hermes.people.choices.readers.surveys.respondents import Naming, with_other_half

_DECIDERS = header_keys(
    "who, decided by, decider, decision maker, owner, author, created by, by, driver, approver, "
    "responsible, assignee, lead"
)
_TITLES = header_keys("title, topic, subject, name")
_OUTCOMES = header_keys("decision, final decision, decision made, what we decided, outcome")
_MOST_OFFERED = 5


def as_a_journal(columns: Sequence[Column]) -> list[Answer]:
    """Offers to take the titles as the questions, if a sheet that has none looks like a journal."""
    filled = {header_key(column.header): column for column in columns if column.texts}
    if (title := next((filled[key] for key in _TITLES if key in filled), None)) is None:
        return []
    others = [column for column in filled.values() if column is not title]
    asked = [one for one in others if _asks_a_question(one.header)]
    outcomes = [one for one in others if column_named(one.header) == "choice"]
    are_titles = 2 * sum(_is_title(text, "") for text in title.counts) > len(title.counts)
    if outcomes and not are_titles and wording.person_rank(title.header) is not None:
        return []  # People's votes, which lack their question.
    outcomes += [filled[key] for key in _OUTCOMES if key in filled]
    if asked:
        # A form asks questions too, so only phrases in place of names tell a journal from it.
        is_named = any(wording.person_rank(one.header) is not None for one in others)
        outcomes = outcomes + asked if are_titles and not is_named else []
    if not outcomes:
        return []
    roles = {title.at: QUESTION, outcomes[0].at: "choice"}
    dates = [one for one in others if one.shape in (Shape.TIME, Shape.DATE)]
    if dates and not any(column_named(one.header) == DATE for one in others):
        roles[dates[0].at] = DATE
    label = f"a journal, with each question in {quoted(title.header)}"
    return [Answer(f"{label} and its choice in {quoted(outcomes[0].header)}", roles)]


def doubt_about_form(columns: Sequence[Column], *, needs_person: bool) -> list[Doubt]:
    """Read as a form, a journal would have its titles as people, who all answer one question."""
    if not (answers := as_a_journal(columns)):
        return []
    title = columns[next(iter(answers[0].roles))]
    named = (one for one in columns if one.texts and wording.person_rank(one.header) is not None)
    if needs_person and (person := next(named, None)):
        label = f"a form, with people named by {quoted(person.header)}"
        answers.append(Answer(label, {person.at: PERSON}))
    finding = f"({listed(title.examples)}) may hold the title of each decision"
    return [Doubt(f"{quoted(title.header)} {finding}. What is this file?", answers)]


def doubt_about_titles(name: Column, scenarios: Column, free: Sequence[Column]) -> list[Doubt]:
    """Returns a doubt if the column that would name people seems to name the scenarios.

    `free` has the columns that have no other use.
    """
    pairs = {(text, scenarios.texts.get(row, "")) for row, text in name.texts.items()}
    goes_with_scenarios = len(pairs) == len(name.counts) == len(scenarios.counts)
    if header_key(name.header) != "name" or not (pairs and goes_with_scenarios):
        return []
    others = [column for column in free if column is not name]
    are_titles = 2 * sum(_is_title(*pair) for pair in pairs) >= len(pairs)
    # Several people who each answer a question of their own are rare too.
    if not (are_titles or len(pairs) > 2 or _deciders(others)):
        return []
    doubt = who_decided(
        f"{quoted(name.header)} ({listed(name.examples)}) seems to hold the title of each "
        "decision. Which column says who decided?",
        others,
    )
    if are_titles:
        return [doubt]
    return [doubt._replace(answers=[*doubt.answers, Naming((name,)).as_answer()])]


def who_decided(question: str, free: Sequence[Column]) -> Doubt:
    namings = [with_other_half(column, free) for column in _deciders(free)[:_MOST_OFFERED]]
    answers = {naming.header: naming.as_answer() for naming in namings}
    return Doubt(question, list(answers.values()), may_be_one_person=True)


def _deciders(columns: Sequence[Column]) -> list[Column]:
    """The columns that seem to name people, by their header or else by what they hold."""
    by_header = [
        column
        for column in columns
        if header_key(column.header) in _DECIDERS or wording.person_rank(column.header) is not None
    ]
    by_contents = [
        column
        for column in columns
        if wording.name_key(column.header) not in wording.SURNAMES
        and (column.shape is Shape.EMAIL or column.holds_names())
    ]
    return [column for column in by_header if column.texts] or by_contents


def _asks_a_question(header: str) -> bool:
    return wording.is_sentence(header) and wording.reads_as_question(header)


def _is_title(name: str, scenario: str) -> bool:
    words = wording.plain(name).split()
    shares_a_word = any(len(word) > 3 and word in wording.plain(scenario).split() for word in words)
    is_phrase = len(words) > 1 and name[0].isupper() and name.split()[-1].islower()
    return shares_a_word or is_phrase or len(words) > 4
