"""Finds decisions in a short meeting, where each turn usually answers the one before."""

from collections.abc import Iterator
from itertools import groupby

from sync_hermes.teams.decisions.offline import patterns
from sync_hermes.teams.decisions.offline.acts import ACTS, Exchange, act_chances
from sync_hermes.teams.decisions.offline.scorers import Linear
from sync_hermes.teams.decisions.offline.segment import Segment

_CLEAR = 0.5
# An announcement outranks the proposal that led to it, as it has the final terms.
_ANNOUNCED, _ACCEPTED = 0.8, 0.7
_REPLIES = 3  # Turns.


def short_decisions(segment: Segment, model: Linear) -> Iterator[Exchange]:
    talk = _Talk(segment, model)
    for row, wording in enumerate(segment.wordings):
        if wording.subject and (exchange := talk.decided_at(row)):
            yield exchange


class _Talk:
    def __init__(self, segment: Segment, model: Linear) -> None:
        self._segment = segment
        self._texts = [patterns.written_out(each.text) for each in segment.sentences]
        self._acts = [dict(zip(ACTS, row, strict=True)) for row in act_chances(segment, model)]
        # With no speakers named, each sentence is a turn.
        speakers = [each.speaker or row for row, each in enumerate(segment.sentences)]
        turns = groupby(range(len(speakers)), speakers.__getitem__)
        self._turns = [[*rows] for _, rows in turns]
        self._turn_of = {row: at for at, rows in enumerate(self._turns) for row in rows}

    def decided_at(self, row: int) -> Exchange | None:
        if patterns.MOVES.search(self._texts[row]):
            return self._vote(row)
        replies = self._replies(row)
        if replies and self._is_no(replies[0]):
            return None
        answer = next((each for each in replies if self._is_yes(each) or self._is_no(each)), None)
        yes = None if answer is None or self._is_no(answer) else answer
        # When the yes is not the first reply, a bare "okay" may only answer the objector.
        if yes is not None and yes != replies[0] and self._acts[yes]["assents"] < _ANNOUNCED:
            yes = None
        if self._announces(row, is_accepted=yes is not None and yes == replies[0]):
            return Exchange(row, yes, max(_ANNOUNCED, float(self._acts[row]["decides"])))
        return Exchange(row, yes, _ACCEPTED) if yes is not None and self._proposes(row) else None

    def _announces(self, row: int, is_accepted: bool = False) -> bool:
        text = self._texts[row]
        if (
            text.endswith("?")
            or patterns.DISOWNS.search(text)
            or patterns.RATIFIES.fullmatch(text[:-1])
        ):
            return False
        turn = self._turns[self._turn_of[row]]
        if patterns.COMMITS.search(text) or self._acts[row]["decides"] > _CLEAR:
            return True
        if row + 1 in turn and patterns.RATIFIES.search(self._texts[row + 1]):
            return True
        leads = [row, row - 1] if row - 1 in turn else [row]
        is_concluded = any(patterns.CONCLUDES.search(self._texts[each]) for each in leads)
        if patterns.ARRANGES.search(text):
            return is_concluded or is_accepted
        return is_concluded and bool(patterns.PLAIN_PRESENT.search(text) or self._urges(row))

    def _urges(self, row: int) -> bool:
        return "let us" in self._texts[row] and bool(patterns.PROPOSES.search(self._texts[row]))

    def _proposes(self, row: int) -> bool:
        return bool(
            patterns.PROPOSES.search(self._texts[row]) or self._acts[row]["proposes"] > _CLEAR
        )

    def _replies(self, row: int) -> list[int]:
        """Returns the first sentence of each following turn. The rest is mostly on other topics."""
        replies: list[int] = []
        at = self._turn_of[row]
        passed = [each for each in self._turns[at] if each > row]
        for turn in self._turns[at + 1 : at + 1 + _REPLIES]:
            if any(map(self._opens_a_matter, passed)):
                break
            replies.append(turn[0])
            passed = turn
        return replies

    def _opens_a_matter(self, row: int) -> bool:
        has_subject = bool(self._segment.wordings[row].subject)
        return has_subject and (
            self._texts[row].endswith("?") or self._proposes(row) or self._announces(row)
        )

    def _vote(self, row: int) -> Exchange | None:
        """Finds whether a motion carried, however long the debate. Seconding it is not a yes."""
        for later, text in enumerate(self._texts[row + 1 :], row + 1):
            if patterns.FALLS.search(text) or patterns.MOVES.search(text):
                break
            if patterns.CARRIES.search(text):
                return Exchange(row, later, _ANNOUNCED)
        return None

    def _is_yes(self, row: int) -> bool:
        return bool(patterns.YES.search(self._texts[row]) or self._acts[row]["assents"] > _CLEAR)

    def _is_no(self, row: int) -> bool:
        return bool(patterns.NO.search(self._texts[row]) or self._acts[row]["objects"] > _CLEAR)
