"""Notices a decision journal, whose `Name` column holds the title of each entry and no person."""

from collections.abc import Sequence

from sync_hermes.core.grids.cells import header_key, listed, quoted
from sync_hermes.people.choices.readers.columns import header_keys
from sync_hermes.people.choices.readers.doubts import Doubt
from sync_hermes.people.choices.readers.surveys import wording
from sync_hermes.people.choices.readers.surveys.contents import Column, Shape
from sync_hermes.people.choices.readers.surveys.respondents import Naming, with_other_half

_DECIDERS = header_keys(
    "who, decided by, decider, decision maker, owner, author, created by, by, driver, approver, "
    "responsible, assignee, lead"
)
_MOST_OFFERED = 5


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


def _is_title(name: str, scenario: str) -> bool:
    words = wording.plain(name).split()
    shares_a_word = any(len(word) > 3 and word in wording.plain(scenario).split() for word in words)
    is_phrase = len(words) > 1 and name[0].isupper() and name.split()[-1].islower()
    return shares_a_word or is_phrase or len(words) > 4
