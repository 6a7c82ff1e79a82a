"""Transcripts, read from the files that meeting tools export.

JSON is read by `records`. Anything else becomes numbered lines, in one of three families of
layout: timed `cues`, `headed` turns with the speech below the name, or `labelled` lines.
"""

from sync_hermes.decisions.transcripts.reading import read_transcript
from sync_hermes.decisions.transcripts.records import from_fathom
from sync_hermes.decisions.transcripts.speech import turns

__all__ = ["from_fathom", "read_transcript", "turns"]
