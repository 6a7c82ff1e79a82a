"""Splits a command line into programs and their arguments, without expanding anything."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile, islice, pairwise

_MOST_WORDS = 5_000
_WORD = re.compile(
    r"""\#[^\n]*+|(?P<redirect>\d?[<>]++&?)|(?P<end>[;&|()`\n])"""
    r"""|(?P<word>(?:[^\s;&|()`<>'"\\]++|\\.|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?)++)""",
    re.DOTALL,
)
_HEREDOC = re.compile(r"(?<!<)<<-? ?['\"]?(\w{1,40})")
_ASSIGNMENT = re.compile(r"\w+=|-|\d+[smh]?$")
_SHELLS = frozenset({"sh", "bash", "zsh"})
_PREFIXES = _SHELLS.union(
    {"!", "{", "if", "then", "else", "do", "while", "until"}
    | {"sudo", "env", "time", "timeout", "nohup", "exec", "npx", "bunx", "uvx"}
    | {"python", "python3"}
)


@lru_cache(maxsize=8)  # Several rule groups parse the same call.
def commands_in(line: str) -> Sequence[list[str]]:
    """Returns each command's words, the program's bare name first. Quoted text is no command."""
    return tuple(_commands(line, depth=2))


def _commands(line: str, depth: int) -> Iterator[list[str]]:
    for words in _split(_less_heredocs(line).replace("\\\n", " ")):
        command = list(dropwhile(lambda word: word in _PREFIXES or _ASSIGNMENT.match(word), words))
        before = words[: len(words) - len(command)]
        if command and depth and _SHELLS.intersection(before) and before[-1] in ("-c", "-lc"):
            yield from _commands(command[0], depth - 1)
        elif command:
            yield [command[0].rpartition("/")[2].partition("@")[0], *command[1:]]


def operands(words: list[str], valued: frozenset[str] = frozenset()) -> list[str]:
    """Returns the arguments that are not options. Options in `valued` also take the next word."""
    return [
        word for last, word in pairwise(words) if not word.startswith("-") and last not in valued
    ]


def _split(line: str) -> Iterator[list[str]]:
    words: list[str] = []
    last = None
    for found in islice(_WORD.finditer(line), _MOST_WORDS):
        if found.lastgroup == "end":
            yield words
            words = []
        elif found.lastgroup == "word" and last != "redirect":
            words.append(found[0].replace('"', "").replace("'", ""))
        last = found.lastgroup
    yield words


def _less_heredocs(text: str) -> str:
    lines = text.split("\n")
    last_seen = {line.strip(): number for number, line in enumerate(lines)}
    kept, closing = [], None
    for number, line in enumerate(lines):
        if closing:
            closing = None if line.strip() == closing else closing
            continue
        kept.append(line)
        if (opened := _HEREDOC.search(line)) and last_seen.get(opened[1], 0) > number:
            closing = opened[1]
    return "\n".join(kept)
