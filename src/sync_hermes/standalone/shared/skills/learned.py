"""Finds the section of a skill that `skill suggest` writes, which is as private as a profile."""

import re

LEARNED_START, LEARNED_END = "<!-- sync-hermes: learned -->", "<!-- sync-hermes: end -->"

LEARNED = re.compile(rf"(?:\r?\n)?{LEARNED_START}(?:(?!<!--).)*{LEARNED_END}(?:\r?\n)?", re.DOTALL)


def without_learned(text: str) -> str:
    return LEARNED.sub("", text)
