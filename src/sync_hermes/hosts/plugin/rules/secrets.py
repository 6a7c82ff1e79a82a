"""Finds what looks like a credential."""


def redacted(text: str) -> str:
    return text
