"""Picks a project's commands for building, testing, linting, formatting and checking types."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from . import vocabulary as known
from .mentions import Mention, mentions_in
from .texts import Text

_LONGEST = 300
_MOST_MENTIONS = 2_000
_LABELLED = 10  # Outweighs all other signs together.
_TOOLS = known.RUNNERS.union(*(names[1:] for names in known.NAMES.values())) - {"tests", "fmt"}
_PREAMBLE = re.compile(r"^(?:cd \S+ && |[A-Z_][A-Z\d_]*=\S* +)+")
_SCRIPT = re.compile(r"(?:\./|(?:bin|scripts?|vendor/bin)/)[\w/-]*\w(?:\.(?:sh|py|ps1))?")
_FILE = re.compile(r"\S*[/*]\S*|\S*\.\w+")
_PROSE = re.compile(r"\b(?:the|is|are|with|sure|an?|to|for|and|or|in|via|must|should)\b(?![-/.:])")


class Command(NamedTuple):
    line: str
    source: Path


def commands_from(
    texts: Iterable[Text], scripts: Iterable[tuple[Path, dict[str, str]]]
) -> dict[str, Command]:
    """Picks a command of each kind. Texts override scripts; the first script and last text win."""
    chosen: dict[str, Command] = {}
    for path, lines in scripts:
        for kind, names in known.NAMES.items():
            if name := next((name for name in names if name in lines), None):
                chosen.setdefault(kind, Command(lines[name], path))
    for text in texts:
        mentions = (one for one in mentions_in(text.shown) if 0 < len(one.code) <= _LONGEST)
        is_forbidden = {one: _is_forbidden(one) for one in islice(mentions, _MOST_MENTIONS)}
        forbidden = {_plain(one.code) for one in is_forbidden if is_forbidden[one]}
        chosen = {kind: one for kind, one in chosen.items() if _plain(one.line) not in forbidden}
        best: dict[str, int] = {}
        for mention in (one for one in is_forbidden if not is_forbidden[one]):
            least = _LABELLED if _plain(mention.code) in forbidden else 1
            for kind, weight in _weights(mention).items():
                if weight >= least and weight > best.get(kind, 0):
                    best[kind], chosen[kind] = weight, Command(mention.code, text.path)
    return {kind: chosen[kind] for kind in known.KINDS if kind in chosen}


def _plain(line: str) -> str:
    return " ".join(word for word in line.split() if word != "run")


def _is_forbidden(mention: Mention) -> bool:
    before = re.sub(r"\([^()]*\)", "", mention.before.lower())
    for words in (before, mention.topic.lower()):
        clause = re.sub(r"`[^`]*`", "", known.CLAUSE_END.split(words)[-1])
        if (ban := known.FORBIDS.search(clause)) and not known.INSISTS.search(clause, ban.end()):
            return True
        if known.CLAUSE_END.search(words):  # "Never X; use Y" holds under any heading.
            break
    return bool(known.CONDEMNS.search(mention.after.lower()))


def _weights(mention: Mention) -> dict[str, int]:
    """Scores the mention for each kind of command that it may be."""
    bare = _PREAMBLE.sub("", mention.code)
    for spelling, meaning in known.SYNONYMS:
        bare = spelling.sub(meaning, bare)
    program = bare.split(" ")[0]
    is_tool = program.rpartition("/")[2] in _TOOLS or bool(_SCRIPT.fullmatch(program))
    if not mention.is_marked and (not is_tool or _PROSE.search(bare)):
        return {}
    return _by_label(mention, bare, is_tool) or (_by_signs(mention, bare) if is_tool else {})


def _by_label(mention: Mention, bare: str, is_tool: bool) -> dict[str, int]:
    """Scores by label. A label counts even for an unknown program, unless the line is prose."""
    label, remark = mention.before.lower().strip(" *_"), mention.after.lower()
    labelled = _kinds_labelled(label or remark)
    if labelled and not label.endswith(":"):  # Its own comment is nearer than the one above it.
        labelled = _kinds_labelled(remark) or labelled
    is_prose = re.match(r"\s*[\w`]", remark) or re.search(r"\b(?:use|with)\b", label)
    if not is_tool and (not label or is_prose or _FILE.fullmatch(bare)):
        return {}
    named = _kinds_named(bare) if is_tool else set()
    if named and labelled and (labelled & named or not label.endswith(":")):
        labelled &= named  # One comment may stand above several commands: "Lint and format".
    is_whole = not known.ONE_CASE.search(bare) and not known.NARROW.search(bare)
    if not is_whole and not (label.endswith(":") or labelled & named):
        return {}
    return {kind: _LABELLED + (kind in named) + 2 * is_whole for kind in labelled}


def _by_signs(mention: Mention, bare: str) -> dict[str, int]:
    """Scores by the command's own words first, then by its description, then by its heading."""
    label, topic = mention.before.lower(), mention.topic.lower()
    words = f"{label[-60:]} {re.split(r'[.;(]', mention.after.lower())[0][:60]}"
    if known.ONE_CASE.search(bare) or known.NARROW.search(bare) or known.PARTIAL.search(words):
        return {}
    is_listed = not label.endswith(" ") or label.rstrip(" *_").endswith(":")
    if named := _kinds_named(bare):
        is_variant = bool(re.search(r"\w:\w|--check|nextest$", bare))
        weight = 3 + 2 * is_listed + ("command" in mention.headings.lower()) - 2 * is_variant
        return {kind: weight + (kind in _kinds_said(f"{words} {topic}")) for kind in named}
    if not is_listed or known.NARROW.search(words):
        return {}
    if opening := known.FILLER.sub(" ", words).split()[:2]:
        return dict.fromkeys(_kinds_said(" ".join(opening)), 2)
    return dict.fromkeys(_kinds_labelled(topic), 1)


def _kinds_named(command: str) -> set[str]:
    """Classifies each command in a chain by its first known word: `cargo build --tests` builds."""
    kinds = set()
    for part in command.lower().split("&&"):
        program, *rest = part.split() or [""]
        words = [Path(program).stem, *(word for word in rest if not re.search("^-|/", word))]
        if {"add", "install"}.intersection(words):
            continue
        stems = (stem for word in words[:5] for stem in (word, re.split("[:_-]", word)[0]))
        found = (kind for stem in stems for kind, names in known.NAMES.items() if stem in names)
        kinds.add(next(found, ""))
    return kinds - {""}


def _kinds_said(words: str) -> set[str]:
    return {kind for kind, said in known.WORDS.items() if re.search(rf"\b(?:{said})\b", words)}


def _kinds_labelled(label: str) -> set[str]:
    """Returns the kinds in a label that says nothing else, such as "Run all tests"."""
    label = re.sub(r"\([^)]*\)", " ", label.replace("_", " "))
    rest = re.sub(rf"\b(?:{'|'.join(known.WORDS.values())})\b", " ", label)
    return set() if known.FILLER.sub("", rest) else _kinds_said(label)
