"""What the talk around a quote says of one finding. It goes by wording alone."""

import re
from collections.abc import Iterator, Sequence

from sync_hermes.decisions.extraction import cues
from sync_hermes.decisions.extraction.speech import Sentence, Span, Speech

_AROUND = 6  # Sentences.
_ANSWERS = 4
_TOUCHED = 1 / 3  # Of a finding's words.
_NUMBER = re.compile(r"\d+")


def share_in(text: str, said: str) -> float:
    content = cues.content_of(text)
    return len(content & cues.content_of(said)) / max(len(content), 1)


def numbers_in(text: str) -> set[str]:
    return set(_NUMBER.findall(text))


def is_negative(text: str) -> bool:
    """By its main clause: "Stripe, not Adyen" is a choice of Stripe."""
    clauses = [one for one in cues.clauses_of(text) if not one.lower().startswith("not ")]
    return any(map(cues.NEGATES.search, clauses))


def is_about(text: str, said: str) -> bool:
    """Two words in common, or one where either has no other."""
    ours = cues.content_of(text) - cues.DECIDING
    theirs = cues.content_of(cues.REVERSES.sub(" ", said)) - cues.DECIDING
    return bool(ours and theirs) and len(ours & theirs) >= min(2, len(ours), len(theirs))


def afterthoughts(speech: Speech) -> list[tuple[int, str]]:
    """The sentences that may take something back, each with its place."""
    return [
        (at, one.text)
        for at, one in enumerate(speech.sentences)
        if (cues.REVERSES.search(one.text) or cues.RECONSIDERS.search(one.text))
        and not one.text.endswith("?")
    ]


class Hearing:
    def __init__(
        self, speech: Speech, text: str, span: Span, later: Sequence[tuple[int, str]]
    ) -> None:
        self._speech, self._text, self._span = speech, text, span
        self._sentence = speech.text(span.first, span.last)
        self._later = [said for at, said in later if at > span.last]
        self.around = speech.text(span.first - _AROUND, span.last + _AROUND)

    def is_instruction(self) -> bool:
        """An instruction may come a sentence or two before what it dictates."""
        first, last, _ = self._span
        speaker = self._speech.sentences[first].speaker
        start = first
        while start > max(0, first - 2) and self._speech.sentences[start - 1].speaker == speaker:
            start -= 1
        return bool(cues.INSTRUCTS.search(self._speech.text(start, last)))

    def is_taken_back(self) -> bool:
        """Beyond doubt. Of a negative decision, "let's not" only says the same again."""
        if is_negative(self._text):
            return False
        for answer in self._answers():
            if cues.REFUSES.search(answer.text):
                return True
            if cues.ASSENTS.search(answer.text) or self._has_own_topic(answer.text):
                break
        return any(
            cues.REVERSES.search(clause)
            and is_about(self._text, clause)
            and not is_negative(cues.REVERSES.sub(" ", clause))
            for said in self._later
            if not cues.SUPPOSES.search(said)
            for clause in cues.clauses_of(said)
        )

    def doubt(self) -> str | None:
        answers = [answer.text for answer in self._answers()]
        assents = [at for at, one in enumerate(answers) if self._is_assent(one)]
        objections = [at for at, one in enumerate(answers) if cues.OBJECTS.search(one)]
        is_open = self._sentence.endswith("?") or cues.SUPPOSES.search(self._sentence)
        is_settled = assents or (cues.SETTLES.search(self._sentence) and not is_open)
        unsaid = cues.content_of(self._text) - cues.content_of(self.around) - cues.DECIDING
        on_topic = [c for c in cues.clauses_of(self._sentence) if is_about(self._text, c)]
        said, found = (
            cues.content_of(one) - cues.DECIDING for one in (self._span.said, self._text)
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
            and found - cues.content_of(self._sentence),
        }
        return next((doubt for doubt, holds in doubts.items() if holds), None)

    def _answers(self) -> Iterator[Sentence]:
        """Up to the next question about something else, which what follows would answer."""
        last = self._span.last
        for one in self._speech.sentences[last + 1 : last + 1 + _ANSWERS]:
            if one.text.endswith("?") and not re.search(
                r"objections?|in favou?r|agreed?", one.text
            ):
                return
            yield one

    def _is_assent(self, said: str) -> bool:
        return bool(cues.ASSENTS.search(said)) and not (self._has_own_topic(said) or "?" in said)

    def _has_own_topic(self, said: str) -> bool:
        return len(cues.content_of(said) - cues.content_of(self._text) - cues.DECIDING) > 2
