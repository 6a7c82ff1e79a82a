"""The local pass: picks the person's paragraphs that are likeliest to state a decision.

Every paragraph gets a quick score, and only the best are kept, so memory does not grow with the
history. The embedder then judges those, and the lines around them that may show them to be pasted.
"""

import heapq
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sync_hermes.core.ids import digest_of_texts
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.progress import Progress
from sync_hermes.people.chats.classifier import Judgment, judge, quick_score
from sync_hermes.people.chats.models import Chat, Passage
from sync_hermes.people.chats.own_words import (
    GAP,
    paragraphs_of,
    sentences_of,
    without_echoes,
    without_quotes_and_secrets,
)

MOST_JUDGED = 5_000
WEIGHING = "Weighing passages"

_MOST_CHARACTERS_JUDGED = 1_000_000  # The embedder's time grows with this, not with the count.
_FEWEST_CHARACTERS = 12
_LEAST_QUICK_SCORE = -3.0
_CONTEXT_CHARACTERS = 300
_REPLY_CHARACTERS, _REPLY_PARAGRAPHS = 600, 6
_REPLIES_COMPARED = 3
_WORTH_A_LOOK = 0.03
_OTHER_LETTERS = 0.04  # A share of the characters.
_HANDS_OVER = 0.5
_HANDS_OVER_WITH_A_COLON = 0.1
# A mail header, or a line that greets someone other than the assistant.
_LETTER_HEAD = re.compile(
    r"""(?:From|To|Subject|Sent):[ ]
      | (?! (?i: .{0,30} \b (?:claude|chatgpt|gpt|hermes|there|again) , ) )
        (?: (?i:dear|hi|hello|hey)\ [^\n,.?!]{1,30} | [^\n,.?!]{2,30}\ [A-Z]\w+ ),\s*(?:\n|\Z)""",
    re.VERBOSE,
)


class Picked(NamedTuple):
    passage: Passage
    judgment: Judgment


@dataclass
class Picking:
    chats: int = 0
    messages: int = 0  # The person's own.
    picked: list[Picked] = field(default_factory=list)  # Oldest first.


class _Candidate(NamedTuple):
    passage: Passage  # Its texts still hold quotations and secrets.
    frames: tuple[str, ...]  # Parts of its message that may mark it as pasted, as "Proofread this".


def pick_passages(chats: Iterable[Chat], embedder: Embedder, progress: Progress) -> Picking:
    picking, best = Picking(), _Best()
    for chat in chats:
        picking.chats += 1
        picking.messages += _scan(chat, picking.chats, best)
    candidates = best.within(_MOST_CHARACTERS_JUDGED)
    texts = [one.passage.text for one in candidates]
    judged = judge(embedder, texts, lambda _, done, total: progress(WEIGHING, done, total))
    pairs = zip(candidates, judged, strict=True)
    likely = [(one, its) for one, its in pairs if _is_worth_a_look(one.passage.text, its)]
    frames = list({frame: None for one, _ in likely for frame in one.frames})
    handing = {
        frame
        for frame, judgment in zip(frames, judge(embedder, frames), strict=True)
        if judgment.hands_over >= (_HANDS_OVER_WITH_A_COLON if frame[-1] == ":" else _HANDS_OVER)
    }
    own = (
        Picked(_with_safe_context(one.passage), its)
        for one, its in likely
        if handing.isdisjoint(one.frames)
    )
    picking.picked = sorted(own, key=lambda one: one.passage)
    return picking


def _is_worth_a_look(text: str, judgment: Judgment) -> bool:
    """The models know seven languages. A text in another script is left for an LLM to judge."""
    beyond_ascii = sum(letter.isalpha() and not letter.isascii() for letter in text)
    is_unknown = judgment.is_foreign and beyond_ascii >= _OTHER_LETTERS * len(text)
    is_likely = max(judgment.decides, judgment.takes_back) >= _WORTH_A_LOOK
    return (is_likely or is_unknown) and judgment.hands_over < _HANDS_OVER


class _Best:
    """The candidates with the highest quick scores. Of those with one text, the latest stays."""

    def __init__(self) -> None:
        self._scores: list[tuple[float, str]] = []
        self._by_text: dict[str, _Candidate] = {}

    def wants(self, score: float, paragraph: str, at: float) -> bool:
        if same := self._by_text.get(paragraph):
            return at > same.passage.at
        is_full = len(self._scores) == MOST_JUDGED
        return score > (self._scores[0][0] if is_full else _LEAST_QUICK_SCORE)

    def add(self, score: float, paragraph: str, candidate: _Candidate) -> None:
        if paragraph not in self._by_text:
            heapq.heappush(self._scores, (score, paragraph))
        self._by_text[paragraph] = candidate
        if len(self._scores) > MOST_JUDGED:
            del self._by_text[heapq.heappop(self._scores)[1]]

    def within(self, characters: int) -> list[_Candidate]:
        kept = []
        for _, paragraph in sorted(self._scores, reverse=True):
            if (characters := characters - len(paragraph)) < 0:
                break
            passage, frames = self._by_text[paragraph]
            text = without_quotes_and_secrets(passage.text)
            if len(text.replace(GAP, "").strip()) >= _FEWEST_CHARACTERS:
                kept.append(_Candidate(passage._replace(text=text), frames))
        return kept


def _scan(chat: Chat, number: int, best: _Best) -> int:
    """Offers the chat's own paragraphs to `best`, and counts its own messages."""
    replies: list[str] = []
    openings: list[str] = []
    place = 0
    for turn in chat:
        if not turn.is_own:
            replies = [*replies[1 - _REPLIES_COMPARED :], turn.text] if turn.text else replies
            continue
        paragraphs = paragraphs_of(turn.text)
        for index, paragraph in enumerate(paragraphs):
            if not turn.is_to_people and _LETTER_HEAD.match(paragraph):
                break  # Nobody addresses an assistant so. The rest is a letter to someone else.
            place += 1
            if len(paragraph) < _FEWEST_CHARACTERS:
                continue
            if best.wants(score := quick_score(paragraph), paragraph, turn.at):
                earlier = [*openings[:1], *openings[1:][-1:], *paragraphs[:index][-1:]]
                passage = Passage(
                    turn.at,
                    number,
                    place,
                    digest_of_texts(paragraph),
                    without_echoes(paragraph, replies),
                    tuple(earlier),
                    " ".join(paragraphs_of(replies[-1])[-_REPLY_PARAGRAPHS:]) if replies else "",
                )
                best.add(score, paragraph, _Candidate(passage, _frames(paragraphs, index)))
        openings += paragraphs[:1]
    return sum(turn.is_own for turn in chat)


def _frames(paragraphs: Sequence[str], index: int) -> tuple[str, ...]:
    """Returns the parts of a message that may say that the paragraph at `index` is pasted.

    These are its first sentence, its first and last paragraph, and the nearest earlier one that
    ends in a colon. A paragraph beside code or a quotation is about that, and is left out.
    """
    introductions = [at for at in range(index) if paragraphs[at].endswith(":")][-1:]
    frames = [
        paragraphs[at][-_CONTEXT_CHARACTERS:]
        if at or at in introductions
        else paragraphs[at][:_CONTEXT_CHARACTERS]
        for at in {0, *introductions, len(paragraphs) - 1} - {index}
        if GAP not in (paragraphs[at], paragraphs[at + 1 if at < index else at - 1])
    ]
    # Judged with a long paste in the same paragraph, "Proofread this" would go unnoticed.
    if len(opening := sentences_of(paragraphs[0])) > 1:
        frames.append(paragraphs[0][slice(*opening[0])])
    return tuple(frames)


def _with_safe_context(passage: Passage) -> Passage:
    """Removes secrets before it shortens, or a cut could separate one from "my password is"."""
    earlier = (without_quotes_and_secrets(one)[:_CONTEXT_CHARACTERS] for one in passage.earlier)
    reply = without_quotes_and_secrets(passage.reply)[-_REPLY_CHARACTERS:]
    return passage._replace(earlier=tuple(earlier), reply=reply)
