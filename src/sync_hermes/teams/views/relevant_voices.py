"""The view of who should weigh in on one decision. It is never cached."""

from itertools import islice, takewhile

import numpy as np

from sync_hermes.api.team_views import RelevantVoice, RelevantVoices
from sync_hermes.core.text import count_of, listed
from sync_hermes.people.signals.catalog import NAMES, TENSIONS, in_prose
from sync_hermes.people.signals.measurement import MIN_REASONS
from sync_hermes.people.signals.statistics import wilson_bounds
from sync_hermes.teams.views.alignment import closest_to
from sync_hermes.teams.views.record import Array
from sync_hermes.teams.views.scope import Scope
from sync_hermes.teams.views.side_signals import cited_by_each
from sync_hermes.teams.views.situation import Situation
from sync_hermes.teams.views.statistics import share_of
from sync_hermes.teams.views.wording import named

_SIGNALS, _EXPERIENCE, _PRESENCE = 0.7, 0.28, 0.02  # Weights in the relevance score.
_HALF_LIFE_DAYS = 180
_LEAST_ACTIVITY = 0.25
_LONG_IDLE_DAYS = 90
_CLEAR_LEAN = 0.2
_DISSENTERS = 20


def relevant_voices_of(scope: Scope, situation: Situation, limit: int) -> RelevantVoices:
    ranking = _Ranking(scope, situation)
    count = min(limit, int(np.count_nonzero(ranking.relevance)))
    ranked = np.argsort(-ranking.relevance, kind="stable")[:count].tolist()
    voices = [ranking.voice(person) for person in ranked]
    if (
        len(ranked) > 1
        and _stands_out(voices)
        and (counterweight := ranking.counterweight_to(ranked[0]))
    ):
        others = [voice for voice in voices if voice.person != counterweight.person]
        voices = sorted([*others[: count - 1], counterweight], key=lambda voice: -voice.relevance)
    order = np.argsort(-situation.calls_for)[: np.count_nonzero(situation.calls_for)]
    return RelevantVoices(
        **scope.counts(_summary(voices)),
        calls_for=[NAMES[signal] for signal in order],
        like_scenarios=np.count_nonzero(situation.likeness),
        voices=voices,
    )


class _Ranking:
    """How well each person fits the situation."""

    def __init__(self, scope: Scope, situation: Situation) -> None:
        self._scope, record = scope, scope.record
        self._calls_for = situation.calls_for
        self._cited = cited_by_each(record, record.everything)
        reasoned = np.unique(record.reasons[:, :2], axis=0)[:, 0]
        self._reasons = np.bincount(reasoned, minlength=len(record.ids))
        # A smaller count could reveal a single rationale, and is not a pattern anyway.
        is_pattern = self._cited >= MIN_REASONS
        self._leans = record.leans.clip(0) * is_pattern
        # Average how often a person cites a signal with how much more often than teammates.
        often, _ = wilson_bounds(self._cited, self._reasons.clip(1)[:, None])
        self._strengths = (often * is_pattern + self._leans) / 2

        # A pass counts as an answer here, or a question could be worded to reveal who passed.
        self._like = record.choices_in(situation.likeness > 0)
        likeness = situation.likeness[record.vote_scenarios]
        experience = np.bincount(record.votes[:, 0], likeness, len(record.ids))
        fit = (
            _SIGNALS * self._strengths @ situation.calls_for
            + _EXPERIENCE * experience / (experience.max(initial=0) + 1)
            + _PRESENCE * scope.choices / max(scope.choices.max(initial=0), 1)
        )
        fading = np.exp2(-record.idle_days / _HALF_LIFE_DAYS)
        self._presence = (_LEAST_ACTIVITY + (1 - _LEAST_ACTIVITY) * fading) * record.is_named
        self.relevance: Array = fit * self._presence

    def voice(self, person: int, signal: int | None = None, contrast: str = "") -> RelevantVoice:
        record = self._scope.record
        called = self._strengths[person] * self._calls_for
        if signal is None and called.any():
            signal = int(called.argmax())
        cited, out_of = 0, int(self._reasons[person])
        low = high = None
        why = [contrast] if contrast else []
        if signal is not None:
            cited = int(self._cited[person, signal])
            _, low, high = share_of(cited, out_of)
            why.append(f"cites {in_prose(NAMES[signal])} in {cited} of {out_of} reasons")
        if self._like[person]:
            why.append(f"has answered {count_of(self._like[person], 'similar scenario')}")
        if not why:
            choices = count_of(self._scope.choices[person], "choice")
            why.append(f"has made {choices} here, though none seems related to this")
        sentence = listed(why)
        if (days := record.idle_days[person]) >= _LONG_IDLE_DAYS:
            sentence += (
                f", but last took part {days / 30.4:.0f} months before the team's latest choice"
            )
        return RelevantVoice(
            person=record.name_of(person),
            why=f"{sentence[0].upper()}{sentence[1:]}.",
            relevance=round(self.relevance[person], 3),
            signal=None if signal is None else NAMES[signal],
            reasons=cited,
            out_of=out_of,
            low=low,
            high=high,
            like_scenarios=self._like[person],
            counterweight=bool(contrast),
        )

    def counterweight_to(self, first: int) -> RelevantVoice | None:
        """Finds someone who often disagrees with the first voice, or who weighs a rival signal."""
        record, name = self._scope.record, self._scope.record.name_of(first)
        furthest = closest_to(self._scope, first, name, furthest=True)
        differing = takewhile(lambda pair: pair.high < 0, islice(furthest, _DISSENTERS))
        is_around = record.idle_days < _HALF_LIFE_DAYS
        apart = {record.names.index(p.people[1]): p for p in differing if p.beyond_chance}
        apart = {person: pair for person, pair in apart.items() if is_around[person]}
        if apart:
            person = max(apart, key=lambda one: self.relevance[one])
            agreed = f"{apart[person].agreed} of {apart[person].shared}"
            return self.voice(person, None, f"agrees with {named(name)} in {agreed} scenarios")

        if not self._calls_for.any():
            return None
        leading = NAMES[self._calls_for.argmax()]
        rivals = [NAMES.index(a if b == leading else b) for a, b in TENSIONS if leading in (a, b)]
        leans = self._leans[:, rivals]
        pull = leans * (leans >= _CLEAR_LEAN) * (self._presence * is_around)[:, None]
        pull[first] = 0
        if not pull.any():
            return None
        person, rival = divmod(int(pull.argmax()), len(rivals))
        return self.voice(person, rivals[rival], f"may argue against {in_prose(leading)}")


def _stands_out(voices: list[RelevantVoice]) -> bool:
    """Whether the first voice has a relevant signal, or more experience than the second."""
    first, *rest = voices
    ahead = not rest or first.relevance > rest[0].relevance
    return bool(first.signal or (first.like_scenarios and ahead))


def _summary(voices: list[RelevantVoice]) -> str:
    if not voices:
        return "There is nobody to suggest. No member who can be named has made a choice yet."
    first = voices[0]
    some = listed(named(voice.person) for voice in voices[:3])
    if not (first.signal or first.like_scenarios):
        return (
            "Nothing in the team's record seems related to this question (only English is "
            f"understood). The team's most active people: {some}."
        )
    if not _stands_out(voices):
        return f"Nobody stands out for this decision. {some} answered similar scenarios."
    against = next((voice for voice in voices if voice.counterweight), None)
    also = f" For a different view, ask {named(against.person)}." if against else ""
    why = first.why[0].lower() + first.why[1:-1]
    return f"For this decision only, consider asking {named(first.person)}, who {why}.{also}"
