"""Checks a finding against the sentences around its quote, by their wording alone."""

import re
from collections.abc import Iterator, Sequence

from sync_hermes.teams.decisions.extraction import phrases
from sync_hermes.teams.decisions.extraction.speech import Sentence, Span, Speech

_AROUND = 6  # Sentences.
_ANSWERS = 4
_TOUCHED = 1 / 3  # A later sentence with this share of a finding's words may have changed it.
_NUMBER = re.compile(r"\d+")


def share_in(text: str, said: str) -> float:
    """Returns the share of the content words of `text` that are also in `said`."""
    content = phrases.content_of(text)
    return len(content & phrases.content_of(said)) / max(len(content), 1)


def numbers_in(text: str) -> set[str]:
    return set(_NUMBER.findall(text))


def is_negative(text: str) -> bool:
    """Whether the main clause is negated. "Stripe, not Adyen" is not: it chooses Stripe."""
    clauses = [one for one in phrases.clauses_of(text) if not one.lower().startswith("not ")]
    return any(map(phrases.NEGATES.search, clauses))


def is_about(text: str, said: str) -> bool:
    """Whether the texts share two content words, or one if either text has only one."""
    ours = phrases.content_of(text) - phrases.DECIDING
    theirs = phrases.content_of(phrases.REVERSES.sub(" ", said)) - phrases.DECIDING
    return bool(ours and theirs) and len(ours & theirs) >= min(2, len(ours), len(theirs))


def possible_reversals(speech: Speech) -> list[tuple[int, str]]:
    """Returns the index and text of each sentence that may reverse an earlier decision."""
    return [
        (at, one.text)
        for at, one in enumerate(speech.sentences)
        if (phrases.REVERSES.search(one.text) or phrases.RECONSIDERS.search(one.text))
        and not one.text.endswith("?")
    ]


class QuoteContext:
    def __init__(
        self, speech: Speech, text: str, span: Span, later: Sequence[tuple[int, str]]
    ) -> None:
        self._speech, self._text, self._span = speech, text, span
        self._sentence = speech.text(span.first, span.last)
        self._later = [said for at, said in later if at > span.last]
        self.around = speech.text(span.first - _AROUND, span.last + _AROUND)

    def is_instruction(self) -> bool:
        """Whether the quote, or the speaker's two sentences before it, instruct an AI."""
        first, last, _ = self._span
        speaker = self._speech.sentences[first].speaker
        start = first
        while start > max(0, first - 2) and self._speech.sentences[start - 1].speaker == speaker:
            start -= 1
        return bool(phrases.INSTRUCTS.search(self._speech.text(start, last)))

    def is_taken_back(self) -> bool:
        """Whether the decision was clearly refused or reversed.

        Always False for a negative decision, since "let's not" would only repeat it.
        """
        if is_negative(self._text):
            return False
        for answer in self._answers():
            if phrases.REFUSES.search(answer.text):
                return True
            if phrases.ASSENTS.search(answer.text) or self._has_own_topic(answer.text):
                break
        return any(
            phrases.REVERSES.search(clause)
            and is_about(self._text, clause)
            and not is_negative(phrases.REVERSES.sub(" ", clause))
            for said in self._later
            if not phrases.SUPPOSES.search(said)
            for clause in phrases.clauses_of(said)
        )

    def doubt(self) -> str | None:
        """Returns the first reason for an admin to check the finding, or None."""
        answers = [answer.text for answer in self._answers()]
        assents = [at for at, one in enumerate(answers) if self._is_assent(one)]
        objections = [at for at, one in enumerate(answers) if phrases.OBJECTS.search(one)]
        is_open = self._sentence.endswith("?") or phrases.SUPPOSES.search(self._sentence)
        is_settled = assents or (phrases.SETTLES.search(self._sentence) and not is_open)
        unsaid = phrases.content_of(self._text) - phrases.content_of(self.around) - phrases.DECIDING
        on_topic = [c for c in phrases.clauses_of(self._sentence) if is_about(self._text, c)]
        said, found = (
            phrases.content_of(one) - phrases.DECIDING for one in (self._span.said, self._text)
        )
        doubts = {
            "someone objects, or puts it off": objections
            and objections[-1] >= max(assents, default=0),
            "it may have been changed later": any(
                share_in(self._text, one) >= _TOUCHED for one in self._later
            ),
            "no English words are heard to settle it": not is_settled,
            "it may say the opposite of what was said": on_topic
            and is_negative(self._text) != any(map(is_negative, on_topic)),
            "it has words that were not said there": unsaid
            or not numbers_in(self._text) <= numbers_in(self.around),
            "it and its quote name different things": len(said) > 1
            and said - found
            and found - phrases.content_of(self._sentence),
        }
        return next((doubt for doubt, holds in doubts.items() if holds), None)

    def _answers(self) -> Iterator[Sentence]:
        """Yields the sentences after the quote, up to a question about something else."""
        last = self._span.last
        for one in self._speech.sentences[last + 1 : last + 1 + _ANSWERS]:
            if one.text.endswith("?") and not re.search(
                r"objections?|in favou?r|agreed?", one.text
            ):
                return
            yield one

    def _is_assent(self, said: str) -> bool:
        return bool(phrases.ASSENTS.search(said)) and not (self._has_own_topic(said) or "?" in said)

    def _has_own_topic(self, said: str) -> bool:
        return len(phrases.content_of(said) - phrases.content_of(self._text) - phrases.DECIDING) > 2
