"""The view of who changes minds."""

import numpy as np

from sync_hermes.api.team_views import MOST_LISTED, Concentration, Unheard, Voice, VoiceEquity
from sync_hermes.core.text import count_of
from sync_hermes.teams.views.record import Array
from sync_hermes.teams.views.scope import Scope
from sync_hermes.teams.views.statistics import SIGNIFICANCE, chance_of_at_least, share_of
from sync_hermes.teams.views.wording import named

_FEW_CITATIONS = 20  # Below this, the summary blames an unsure result on the small count.


def voice_of(scope: Scope) -> VoiceEquity:
    record = scope.record
    citers, _, cited = record.citations[scope.part.selection[record.citations[:, 1]]].T
    total, size = len(cited), len(record.ids)
    citations = np.bincount(cited[cited >= 0], minlength=size)
    by_people = np.bincount(
        np.unique(np.c_[cited, citers][cited >= 0], axis=0)[:, 0], minlength=size
    )
    participation = scope.choices / max(scope.choices.sum(), 1)
    # Nobody cites themselves, so each citation is drawn from the participation of the others.
    draws = np.bincount(citers, minlength=size) / (1 - participation).clip(1e-9)
    expected = participation * (draws.sum() - draws)
    level = SIGNIFICANCE / max(int(np.count_nonzero(scope.choices)), 1)

    def voice(person: int) -> Voice:
        count = int(citations[person])
        share, low, high = share_of(count, total)
        luck = chance_of_at_least(count, total, max(expected[person], 0.5) / total)
        return Voice(
            person=record.name_of(person),
            citations=count,
            cited_by=by_people[person],
            share=share,
            low=low,
            high=high,
            participation=round(participation[person], 4),
            beyond_chance=luck < level and by_people[person] > 1,  # One citer is not a pattern.
        )

    heard = _most_first(citations * record.is_named)
    unheard = _most_first(scope.choices * record.is_named * (citations == 0) * (total > 0))
    voices = [voice(person) for person in heard[:MOST_LISTED]]
    unnamed = total - int(citations[heard].sum())
    return VoiceEquity(
        **scope.heading(_summary(voices, total, unnamed, len(unheard))),
        citations=total,
        unnamed_citations=unnamed,
        voices=voices,
        concentration=_concentration(citations[(scope.choices > 0) | (citations > 0)]),
        never_cited_count=len(unheard),
        never_cited=[
            Unheard(
                person=record.name_of(person),
                choices=scope.choices[person],
                expected_citations=round(expected[person], 1),
            )
            for person in unheard[:MOST_LISTED]
        ],
    )


def _most_first(counts: Array) -> list[int]:
    order: list[int] = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    return order


def _concentration(citations: Array) -> Concentration | None:
    if not citations.any():
        return None
    shares = np.sort(citations) / citations.sum()
    ranks = 2 * np.arange(len(shares)) - len(shares) + 1
    return Concentration(
        top_share=round(shares[-1], 4),
        effective_voices=round(1 / (shares @ shares), 1),
        gini=round(ranks @ shares / len(shares), 3),
    )


def _summary(voices: list[Voice], total: int, unnamed: int, unheard: int) -> str:
    if not total:
        return "Nobody has said who changed their mind yet."
    if not voices:
        return f"Minds were changed {count_of(total, 'time')}, but by nobody who can be named."
    top, *rest = voices
    if rest and rest[0].citations == top.citations:
        lead = f"{named(top.person)} is tied for changing minds most often"
    else:
        lead = f"{named(top.person)} changes minds most often"
    if unnamed >= top.citations:
        lead = f"Among people who can be named, {lead}"
    sentences = [f"{lead}: {top.citations:,} of {count_of(total, 'time')}.", _verdict(top, total)]
    if unheard:
        sentences.append(f"{count_of(unheard, 'person has', 'people have')} never been credited.")
    return " ".join(sentences)


def _verdict(top: Voice, total: int) -> str:
    if top.beyond_chance:
        return "That is unlikely to be chance."
    if top.cited_by == 1 and top.citations > 1:
        return "Only one person says so, which is too few to be sure."
    return "That is too few to be sure." if total < _FEW_CITATIONS else "That could be chance."
