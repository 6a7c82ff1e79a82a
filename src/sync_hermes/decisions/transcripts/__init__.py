"""Transcripts, read from the files that meeting tools export."""

from sync_hermes.decisions.models import Transcript, Utterance

__all__ = ["from_fathom", "read_transcript", "turns"]


def read_transcript(data: bytes, name: str, encoding: str | None = None) -> Transcript:
    utterances = []
    for number, line in enumerate(data.decode(encoding or "utf-8-sig").split("\n"), 1):
        speaker, colon, text = line.strip().partition(": ")
        if speaker:
            utterances.append(Utterance(speaker if colon else None, text or speaker, number))
    return Transcript(utterances, "plain text")


def turns(utterances: list[Utterance]) -> list[Utterance]:
    joined: list[Utterance] = []
    for utterance in utterances:
        if utterance.continues and joined:
            joined[-1] = joined[-1]._replace(text=f"{joined[-1].text} {utterance.text}")
        else:
            joined.append(utterance)
    return joined


def from_fathom(items: list[dict[str, dict[str, str]]]) -> list[Utterance]:
    return [
        Utterance(item["speaker"].get("display_name"), str(item["text"]), number)
        for number, item in enumerate(items, 1)
    ]
