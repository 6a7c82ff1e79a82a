"""Parses the transcript files that meeting tools export.

JSON is read by `records`. Any other file becomes numbered lines, in one of three kinds of layout:
timed `cues`, `headed` turns with the speech below the name, or `labelled` lines.
"""

from sync_hermes.teams.decisions.transcripts.reading import read_transcript
from sync_hermes.teams.decisions.transcripts.records import from_fathom
from sync_hermes.teams.decisions.transcripts.utterances import turns

__all__ = ["from_fathom", "read_transcript", "turns"]
