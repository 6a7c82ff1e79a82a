"""A chat as the readers give it, and the passages and decisions that are found in it."""

from typing import NamedTuple


class Turn(NamedTuple):
    is_own: bool  # Else it is the assistant's. The readers leave out other people's turns.
    text: str
    at: float  # In Unix seconds, or 0 if the history does not say.
    is_to_people: bool = False  # As in Slack, and not to an assistant.


Chat = list[Turn]


class Passage(NamedTuple):
    """One paragraph of the person's that may state a decision. Passages sort by time."""

    at: float
    chat: int  # The same for all passages of one chat.
    place: int  # The paragraph's number among the person's own in that chat.
    source: str  # A digest of the paragraph, so the same in each chat and export that holds it.
    text: str  # With `own_words.GAP` for each sentence that is not theirs, or holds a secret.
    earlier: tuple[str, ...]  # The start of the chat's first own message, and of the previous one.
    reply: str  # The end of what the assistant had just said.


class Decision(NamedTuple):
    passage: Passage
    question: str
    options: tuple[str, ...]
    choice: str
    words: str  # A part of the passage, verbatim.
    usefulness: float
