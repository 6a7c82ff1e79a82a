"""What every layout does with its utterances: cleans them, counts them, and forms turns."""

import re
from collections.abc import Iterable, Iterator

from sync_hermes.core.text import one_line
from sync_hermes.decisions.models import Utterance
from sync_hermes.decisions.transcripts.limits import MAX_UTTERANCES, check_limit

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
    return " ".join(_NEVER_KEPT.sub("", one_line(text)).split())


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-2:]))


def collected(utterances: Iterable[Utterance]) -> list[Utterance]:
    """Those that hold speech, cleaned. A turn never runs from one speaker into another."""
    kept: list[Utterance] = []
    in_turn = False
    for speaker, text, line, address, continues in utterances:
        # A turn may open with no speech: a name alone, or a marker.
        in_turn = in_turn and continues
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


def flowing(utterances: Iterable[Utterance]) -> Iterator[Utterance]:
    """For speech that was cut by the clock: a turn lasts until the speaker changes.

    Where nobody is named, the next sentence may be someone else's, so it starts a turn.
    """
    mid_sentence = False
    for utterance in utterances:
        if text := utterance.text.strip():
            yield utterance._replace(continues=bool(utterance.speaker) or mid_sentence)
            mid_sentence = not ends_sentence(text)
