"""Cleans utterances, enforces the size limits, and groups them into turns, for every layout."""

import re
from collections.abc import Iterable, Iterator

from sync_hermes.core.text import one_line
from sync_hermes.teams.decisions.models import Utterance
from sync_hermes.teams.decisions.transcripts.limits import MAX_SPEECH, MAX_UTTERANCES, check_limit

# Whoever has a Fathom link can open the recording. Half a surrogate pair cannot be stored.
_NEVER_KEPT = re.compile(r"(?:https?://)?(?:www\.)?fathom\.video/\S*|[\ud800-\udfff]", re.I)
_SOUND = re.compile(r"[\[(](music|applause|laughter|silence|noise|blank_audio)[\])]", re.I)
_NOBODY = {"", "unknown", "unknown speaker", "unidentified speaker"}
_SENTENCE_END = re.compile(r"[.?!…。？！][\"'”’)]?$")


def turns(utterances: Iterable[Utterance]) -> list[Utterance]:
    """One utterance for each turn, with the line on which the turn starts."""
    groups: list[list[Utterance]] = []
    for utterance in utterances:
        if utterance.continues and groups:
            groups[-1].append(utterance)
        else:
            groups.append([utterance])
    return [
        group[0]._replace(text=" ".join(part.text for part in group), continues=False)
        for group in groups
    ]


def clean(text: str) -> str:
    return one_line(_NEVER_KEPT.sub("", one_line(text)))


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-2:]))


def cleaned(utterances: Iterable[Utterance]) -> list[Utterance]:
    """Cleans the utterances and drops those without speech. A change of speaker ends a turn."""
    kept: list[Utterance] = []
    in_turn, said = False, 0
    for speaker, text, line, address, continues in utterances:
        # A turn may open with no speech: a name alone, or a marker.
        in_turn = in_turn and continues
        said += len(text) + len(speaker or "") + len(address or "")
        check_limit(said, MAX_SPEECH, "characters of speech and names")
        text = clean(text)
        if not text or _SOUND.fullmatch(text):
            continue
        name = clean(speaker or "")
        speaker = None if name.lower() in _NOBODY else name
        in_turn = in_turn and (kept[-1].speaker, kept[-1].address) == (speaker, address)
        kept.append(Utterance(speaker, text, line, address, in_turn))
        check_limit(len(kept), MAX_UTTERANCES, "utterances")
        in_turn = True
    return kept


def grouped_by_speaker(utterances: Iterable[Utterance]) -> Iterator[Utterance]:
    """Groups timed captions into turns, each lasting until the speaker changes.

    Without speaker names each sentence starts a turn, since it may be someone else's.
    """
    mid_sentence = False
    for utterance in utterances:
        if text := utterance.text.strip():
            yield utterance._replace(continues=bool(utterance.speaker) or mid_sentence)
            mid_sentence = not ends_sentence(text)
