"""Parses a file's bytes as a transcript. Content picks the format, as names are often wrong."""

from sync_hermes.core.file_formats import is_json, is_zip
from sync_hermes.core.input_files import errors_prefixed
from sync_hermes.teams.decisions.models import Transcript
from sync_hermes.teams.decisions.transcripts.cues import read_cues
from sync_hermes.teams.decisions.transcripts.formats import refusal, refuse_other_text, text_of
from sync_hermes.teams.decisions.transcripts.headed import read_headed
from sync_hermes.teams.decisions.transcripts.labelled import read_labelled
from sync_hermes.teams.decisions.transcripts.limits import MAX_BYTES, check_limit
from sync_hermes.teams.decisions.transcripts.lines import Line, lines_of
from sync_hermes.teams.decisions.transcripts.records import read_json
from sync_hermes.teams.decisions.transcripts.word import word_lines


def read_transcript(data: bytes, name: str, encoding: str | None = None) -> Transcript:
    """Raises `Invalid` or `TooLarge`, with a message that starts with `name`."""
    notes: list[str] = []
    with errors_prefixed(name):
        check_limit(len(data), MAX_BYTES, "bytes")
        if is_zip(data):
            transcript = _read_lines(word_lines(data))
        elif is_json(text := text_of(data, encoding, notes), name=""):
            transcript = read_json(text)
        else:
            refuse_other_text(text)
            transcript = _read_lines(lines_of(text))
        if not transcript.utterances:
            raise refusal(
                f"a transcript ({transcript.layout}) with no speech",
                "Check that the meeting has been transcribed, and export it again.",
            )
    if not any(utterance.speaker for utterance in transcript.utterances):
        notes.append("It names no speakers.")
    transcript.notes += notes
    return transcript


def _read_lines(lines: list[Line]) -> Transcript:
    if not lines:
        raise refusal("empty")
    return read_cues(lines) or read_headed(lines) or read_labelled(lines)
