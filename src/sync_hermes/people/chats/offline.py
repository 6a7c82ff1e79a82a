"""Finds plainly stated decisions with no language model, and words their drafts."""

import re
from collections.abc import Sequence
from itertools import groupby, takewhile

from sync_hermes.api.drafts import MOST_LEARNED
from sync_hermes.core.language.embedder import Embedder, Vectors
from sync_hermes.core.language.terms import terms_of
from sync_hermes.core.progress import Progress
from sync_hermes.core.text import one_line
from sync_hermes.people.chats.classifier import (
    Clause,
    judge,
    judge_clauses,
    plainness_of,
    shipped_weights,
)
from sync_hermes.people.chats.models import Decision, Passage
from sync_hermes.people.chats.own_words import Span, sentences_of
from sync_hermes.people.chats.passages import Picked
from sync_hermes.people.precedents.messages import read_message, shipped_model

WORDING = "Wording drafts"

# A paragraph's meaning and a clause's wording must both say so. By meaning alone, a line of a
# pasted CV or of an error message often looks like a terse decision.
_DECIDES, _PLAIN = 0.65, 2.5
_MAY_DECIDE, _OUTRIGHT = 0.45, 6.0  # Wording such as "I've decided to" makes up for some doubt.
_LIKELY, _POSSIBLE = 0.5, 0.15
_PRETENDS = 0.3
_SURELY_A_REASON = 0.6  # For a neighbouring sentence, which may as well be about something else.
_FULL_REASON_WORDS = 15
_QUESTION_CHARACTERS = 160
_SUBJECT_WORDS = 3
_ABOUT_THE_CHOICE = 0.4  # The least likeness of a subject.
_ARTICLES = ("a", "an", "the", "my", "our")
_BEFORE_A_NOUN = ("with", "for", "from", "on", "of", "about", "use")
_AFTER_A_NOUN = (*_BEFORE_A_NOUN, "to", "at", "in", "as", "and")
_WORD = re.compile(r"[\w$€£][\w'’$€£%+#/-]*(?:[.,]\d+)*|[^\w\s]")


def decisions_in(
    picked: Sequence[Picked], embedder: Embedder, progress: Progress
) -> list[Decision]:
    """Returns them oldest first. Reversals are not yet applied."""
    likely = [
        one for one in picked if one.judgment.decides >= _MAY_DECIDE and not one.judgment.is_foreign
    ]
    likely = _outside_role_play(
        sorted(likely, key=lambda one: -one.judgment.decides)[:MOST_LEARNED], embedder
    )
    texts = [one.passage.text for one in likely]
    clauses = judge_clauses(embedder, texts, lambda _, done, total: progress(WORDING, done, total))
    found = (_decision_of(one, its, embedder) for one, its in zip(likely, clauses, strict=True))
    return sorted(filter(None, found))


def _outside_role_play(picked: list[Picked], embedder: Embedder) -> list[Picked]:
    before = list({text: None for one in picked for text in one.passage.earlier})
    judged = zip(before, judge(embedder, before), strict=True)
    openings = {text for text, its in judged if its.pretends >= _PRETENDS}
    return [one for one in picked if openings.isdisjoint(one.passage.earlier)]


def _decision_of(picked: Picked, clauses: list[Clause], embedder: Embedder) -> Decision | None:
    text = picked.passage.text
    least = _PLAIN if picked.judgment.decides >= _DECIDES else _OUTRIGHT
    plain = [one for one in clauses if plainness_of(text[slice(*one.span)]) >= least]
    best = max(plain, key=lambda one: one.judgment.is_the_choice, default=None)
    if best is None or best.judgment.is_the_choice < _LIKELY:
        return None
    # The clauses around it may complete, limit or negate the choice, so they stay when in doubt.
    same = [one for one in clauses if one.sentence == best.sentence]
    at = [one.span for one in same].index(best.span)
    leading = takewhile(lambda one: one.judgment.is_the_choice >= _POSSIBLE, same[:at][::-1])
    trailing = takewhile(lambda one: one.judgment.is_a_reason < _LIKELY, same[at + 1 :])
    begin, end = [best, *leading][-1].span[0], [best, *trailing][-1].span[1]
    choice = one_line(text[begin:end]).removeprefix("so ").removeprefix("but ").rstrip(" ,;:.!")
    if not choice:
        return None
    start, stop = _with_its_reason(text, best, clauses)
    reason_words = len(text[start:stop].split()) - len(choice.split())
    return Decision(
        picked.passage,
        _own_question(picked.passage, start, choice, embedder)
        or _question_about(choice, best.judgment.vector, embedder),
        (),
        choice[:1].upper() + choice[1:] if choice.split()[0].islower() else choice,
        text[start:stop],
        picked.judgment.decides * (0.3 + 0.7 * min(reason_words / _FULL_REASON_WORDS, 1)),
    )


def _with_its_reason(text: str, choice: Clause, clauses: list[Clause]) -> Span:
    """The choice's sentence. If that gives no reason, a neighbour that does is added."""
    gives_a_reason = {
        sentence: max((one.judgment.is_a_reason for one in its if one is not choice), default=0.0)
        for sentence, its in groupby(clauses, lambda one: one.sentence)
    }
    start, end = choice.sentence
    if gives_a_reason[choice.sentence] >= _LIKELY:
        return start, end
    beside = [
        one
        for one, odds in gives_a_reason.items()
        if odds >= _SURELY_A_REASON and not (text[end : one[0]] + text[one[1] : start]).strip()
    ]
    first, last = max(beside, key=gives_a_reason.__getitem__, default=choice.sentence)
    return min(start, first), max(end, last)


def _own_question(passage: Passage, before: int, choice: str, embedder: Embedder) -> str | None:
    """The latest question of the person's own that asked for a decision on the same subject."""
    subject = set(terms_of(choice)) - shipped_model().stop_words
    texts = [*passage.earlier, passage.text[:before]]
    for asked in reversed([one_line(text[a:b]) for text in texts for a, b in sentences_of(text)]):
        if (
            asked.endswith("?")
            and len(asked) <= _QUESTION_CHARACTERS
            and subject.intersection(terms_of(asked))
            and read_message(embedder, asked).calls_for_a_decision >= _LIKELY
        ):
            return asked
    return None


def _question_about(choice: str, vector: Vectors, embedder: Embedder) -> str:
    """Names the subject by the noun phrase that is nearest to the choice in meaning, if any is."""
    common, words = shipped_weights().common, list(_WORD.finditer(choice))
    bare = [word[0].lower().replace("'", "").replace("’", "") for word in words]
    subjects = []
    for is_rare, run in groupby(
        range(len(words)), lambda at: bare[at] not in common and bare[at][:1].isalpha()
    ):
        places = list(run)
        before = bare[places[0] - 1] if places[0] else ""
        after = "".join(bare[places[-1] + 1 : places[-1] + 2])
        # Else it may be a piece of a phrase, such as "the five-year" of a lease.
        is_whole = before in _ARTICLES + _BEFORE_A_NOUN and (
            after in _AFTER_A_NOUN or not after.isalnum()
        )
        if is_rare and is_whole and len(places) <= _SUBJECT_WORDS and places[0] > 1:
            first = words[places[0] - (before in _ARTICLES)]
            subjects.append(choice[first.start() : words[places[-1]].end()])
    likeness = embedder.embed(subjects) @ vector
    if not subjects or likeness.max() < _ABOUT_THE_CHOICE:
        return "What did I decide?"
    return f"What did I decide about {subjects[likeness.argmax()]}?"
